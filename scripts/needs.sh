# shellcheck shell=bash
# What each command needs.

need_libraries() {
  need gcc libc6-dev cmake make ninja-build pkg-config libjansson-dev librandom123-dev \
    libopenblas-openmp-dev libpcre2-dev libcmocka-dev
}

# The tests link many times faster with mold, which older releases do not package.
need_test_tools() {
  need_filecheck
  have mold || ! apt-cache show mold &>/dev/null || need mold
}

# FileCheck's package is named for LLVM's release: 14, or the next one that apt knows.
need_filecheck() {
  local release
  release=$(apt-cache pkgnames llvm- 2>/dev/null | sed -nE 's/^llvm-([0-9]+)-tools$/\1/p' |
    sort -n | awk '$1 >= 14 && !found++') || true
  need "llvm-${release:-14}-tools"
}

# Releases of clang-format lay out some macros differently, and the sources follow release 14.
choose_formatter() {
  formatter=clang-format-14
  have "$formatter" || need clang-format
  have "$formatter" || ! apt-cache show "$formatter" &>/dev/null || need "$formatter"
  if ! have "$formatter"; then
    say "$formatter is not available, so clang-format may disagree about some macros"
    formatter=clang-format
  fi
}

# Installs what a command needs.
prepare() {
  [[ $1 == format ]] || need_libraries
  case $1 in
  test) need_test_tools ;;
  sanitize | fuzz)
    need_test_tools
    need clang libomp-dev
    need libclang-rt-dev # after clang, which on Ubuntu 22.04 brings the runtime itself
    ;;
  python)
    need git jq
    need_filecheck
    use_environment
    ;;
  releases)
    use_environment
    use_release oldest
    use_release newest
    ;;
  peers)
    need g++ # for mx.compile
    use_environment
    ;;
  package) need dpkg-dev file ;;
  installs) need dpkg-dev file git g++ libopenblas0 ;;
  aarch64)
    need gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    need_sysroot
    ;;
  lint)
    need clang libomp-dev clang-tidy
    choose_formatter
    ;;
  format) choose_formatter ;;
  esac
}
