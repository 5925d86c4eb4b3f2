# shellcheck shell=bash
# Installing the Debian packages that are missing.

has_header() { "$1" -E -include "$2" -x c /dev/null &>/dev/null; }
has_library() { pkg-config --exists "$1" 2>/dev/null; }

# Looks for what a package provides, so that a copy from elsewhere will do.
is_present() {
  case $1 in
  gcc) have "${CC:-cc}" ;;
  libc6-dev) has_header "${CC:-cc}" stdio.h ;;
  ninja-build) have ninja || have make ;;
  libopenblas-openmp-dev)
    if have apt-get; then
      compgen -G '/usr/lib/*/openblas-openmp/libopenblas.so' >/dev/null
    else
      has_library openblas
    fi
    ;;
  libjansson-dev) has_library jansson ;;
  libpcre2-dev) has_library libpcre2-8 ;;
  libcmocka-dev) has_library cmocka ;;
  librandom123-dev) has_header "${CC:-cc}" Random123/philox.h ;;
  python3-venv) python3 -c 'import ensurepip' 2>/dev/null ;;
  python3-dev) python3 -c 'import os, sysconfig; os.stat(sysconfig.get_config_h_filename())' 2>/dev/null ;;
  llvm-*-tools) compgen -c | grep -E '^(FileCheck(-[0-9]+)?|filecheck)$' >/dev/null ;;
  libomp-dev) has_header clang omp.h ;;
  libclang-rt-dev) compgen -G "$(clang -print-resource-dir)/lib/*/libclang_rt.asan*" >/dev/null ;;
  gcc-aarch64-linux-gnu) have aarch64-linux-gnu-gcc ;;
  qemu-user) have qemu-aarch64 ;;
  dpkg-dev) have dpkg-shlibdeps ;;
  *) have "$1" ;;
  esac
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

has_updated=false
need() {
  local package missing=() as_root=()
  for package; do
    is_present "$package" || is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  have apt-get ||
    fail "there is no apt here; install what Debian calls ${missing[*]}, then run this again"
  if ((EUID != 0)); then
    have sudo || fail "there is no sudo here; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}${as_root[*]:+ (with sudo)}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=120)
  # One broken source fails the update, and need not stop the installation.
  "$has_updated" || "${apt[@]}" update </dev/null >&2 || true
  has_updated=true
  "${apt[@]}" install --no-install-recommends "${missing[@]}" </dev/null >/dev/null ||
    fail "could not install ${missing[*]}"
}
