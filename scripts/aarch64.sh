# shellcheck shell=bash
# Cross-compiling for aarch64, and running under qemu.

readonly sysroot=$root/build-aarch64/sysroot

# apt gets lists of its own, so the machine needs no foreign architecture and gains no package.
need_sysroot() {
  [[ ! -d $sysroot ]] || return 0
  have apt-get || fail "there is no apt here to fetch the arm64 libraries; see docs/install.md"
  say "fetching the arm64 libraries into $sysroot"
  local work=$sysroot-partial package
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State=$work" -o Dir::State::status=/dev/null -o "Dir::Cache=$work"
    -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
  rm -rf "$work"
  mkdir -p "$work/lists/partial"
  "${apt[@]}" update </dev/null >&2 || true
  (cd "$work" && "${apt[@]}" download libjansson{4,-dev} libpcre2-{8-0,dev} librandom123-dev \
    libopenblas{0-openmp,-openmp-dev} libgfortran5) ||
    fail "could not fetch the arm64 libraries; see docs/install.md"
  for package in "$work"/*.deb; do
    dpkg-deb --extract "$package" "$work/files"
  done
  mv "$work/files" "$sysroot"
  rm -rf "$work"
}

# The command would restart itself to set OMP_WAIT_POLICY, which takes binfmt_misc under qemu.
run_on_aarch64() {
  local folder=$root/build-aarch64
  quietly configure "$folder" "-DCMAKE_TOOLCHAIN_FILE=$root/cmake/aarch64-linux-gnu.cmake" \
    "-DVC_SYSROOT=$sysroot" -DVC_TESTS=OFF -DVC_LTO=OFF
  quietly build "$folder" vmapcheck
  local libraries=$sysroot/usr/lib/aarch64-linux-gnu
  OMP_WAIT_POLICY=passive exec qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu \
    -E "LD_LIBRARY_PATH=/usr/aarch64-linux-gnu/lib:$libraries:$libraries/openblas-openmp" \
    "$folder/vmapcheck" "$@"
}
