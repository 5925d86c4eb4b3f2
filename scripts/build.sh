# shellcheck shell=bash
# Configuring and building.

# nproc heeds the affinity mask, but also OpenMP's limits, which are not meant for the build.
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(OMP_NUM_THREADS='' OMP_THREAD_LIMIT='' nproc)}
readonly jobs


# configure FOLDER [OPTION...]
configure() {
  local folder=$1 options=("${@:2}")
  [[ -z ${VC_WERROR:-} ]] || options+=("-DVC_WERROR=$VC_WERROR")
  [[ -z ${VC_LTO:-} ]] || options+=("-DVC_LTO=$VC_LTO")
  if [[ ! -f $folder/CMakeCache.txt && -z ${CMAKE_GENERATOR:-} ]] && have ninja; then
    options+=(-G Ninja)
  fi
  cmake -S "$root" -B "$folder" --log-level=WARNING "${options[@]}"
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$jobs" ${1:+--target} "$@"
}

# Shows a command's output only if it fails, and leaves standard input for vmapcheck.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  echo "$output" >&2
  fail "the build failed"
}

# Shards of one run may start together, so they take turns at building.
build_command() (
  mkdir -p "$root/build" || fail "cannot make the build folder"
  if have flock; then
    exec 9<"$root/build"
    flock 9
  fi
  [[ -x $root/build/vmapcheck ]] || say "building in $root/build"
  [[ -f $root/build/build.ninja || -f $root/build/Makefile ]] || quietly configure "$root/build"
  quietly build "$root/build" vmapcheck
)

build_package() {
  quietly configure "$root/build"
  quietly build "$root/build" vmapcheck vmapcheck_library vmapcheck_static
  (cd "$root/build" && cpack) || fail "could not make the package"
}
