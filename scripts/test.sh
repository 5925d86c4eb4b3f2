# shellcheck shell=bash
# Running the tests: plain, under the sanitizers, and in Python.

configure_sanitized() {
  # With sanitizers, the kernels take far longer to compile at a release's -O3.
  quietly configure "$root/build-sanitize" -DCMAKE_C_COMPILER=clang \
    -DVC_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS_DEBUG='-O1 -gline-tables-only'
  export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}
  # Clang 14 guesses where the thread-local data of a library loaded later lies, and its leak check
  # crashes when the guess is wrong.
  export ASAN_OPTIONS=intercept_tls_get_addr=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}
}

# Without optimisation, this build takes seconds.
check_threads() {
  local folder=$root/build-threads
  quietly configure "$folder" -DVC_SANITIZE=thread -DVC_PORTABLE=ON -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS_DEBUG='-O0 -g1'
  quietly build "$folder" two_threads
  cd "$folder"
  # Older releases of ThreadSanitizer cannot start under the address randomisation of newer kernels.
  local launcher=()
  ! setarch -R true 2>/dev/null || launcher=(setarch -R)
  "${launcher[@]}" tests/faults/two_threads examples/demo.so
}

# run_tests FOLDER [CTEST ARGUMENT...]
run_tests() {
  build "$1" || fail "the build failed"
  cd "$1"
  ctest --parallel "$jobs" --output-on-failure --no-tests=error --timeout 300 "${@:2}"
}

install_python_package() {
  pip_install --no-build-isolation --no-deps "$root" -C "build-dir=$venv/extension" \
    -C "cmake.define.VC_WERROR=${VC_WERROR:-OFF}" || fail "the build failed"
}

# A file's tests stay on one worker, so that its imports and fixtures are paid for once.
test_python() {
  install_python_package
  in_environment python -m pytest --numprocesses 2 --dist loadfile "$@"
}

# One wheel, built once, serves every release of Python.
test_releases() {
  local wheels=$venv/wheels release
  rm -rf "$wheels"
  in_environment python -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir "$wheels" \
    "$root" -C "build-dir=$venv/extension" -C "cmake.define.VC_WERROR=${VC_WERROR:-OFF}" ||
    fail "the build failed"
  for release in oldest newest; do
    say "the $release releases"
    with_release "$release" pip_install --no-deps --force-reinstall "$wheels"/*.whl
    with_release "$release" in_environment python -m pytest --numprocesses 2 \
      tests/python/test_{releases,caller_state,isolate_verdicts,record}.py "$@"
  done
}
