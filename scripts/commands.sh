# shellcheck shell=bash
# Which commands `dev` has, and its help.

usage() {
  cat <<'END'
Usage: ./dev COMMAND [ARGUMENTS]

Build, then run build/vmapcheck with the same arguments:
  verify     check batching rules against a loop over the lanes
  coverage   list which ops have rules
  bench      time the rule, the fallback and the loop
  replay     run one case again
  run        run a .vc program on .npy files
  opt        run passes on a .vc program, and print the result
  ops        list each op's schema, dtypes, batching rule and derivative
  select     print the cases that a configuration selects
  suggest    turn failures into lines for --expect
  merge      join the results of shards
  schemas    print signatures, or check them against older ones
  new        write a plugin project, in a new folder

Work on vmapcheck:
  build      build everything in build/; arguments are targets
  test       build, then run the tests; arguments go to ctest, as in -R schema
  sanitize   the same with clang, ASan and UBSan, in build-sanitize/
  threads    run two contexts at once under ThreadSanitizer, in build-threads/
  fuzz       fuzz the parsers in build-sanitize/; takes targets and --seconds N
  python     install the Python package in build-venv/, beside PyTorch, JAX and
             MLX, then run its tests; arguments go to pytest, as in -k jax
  releases   run a short set of those tests on the oldest and the newest releases
             of Python and the frameworks, in build-oldest/ and build-newest/
  peers      time the standard workloads beside PyTorch, JAX and MLX
  package    build a Debian package in build/
  installs   install in every way, outside the checkout, and verify with each
  aarch64    cross-compile in build-aarch64/, then run that command under qemu
             with the arguments given, or else with: verify --profile quick
  prepare    only install what the commands given need, as in: lint python
  lint       run clang-format and clang-tidy on all C, ruff on all Python and
             mypy on the package; or the first two on the C files given
  format     rewrite all C and Python, or the C files given
  help       show this text; `help verify` and so on show a command's options

Examples:
  ./dev verify --profile quick 'conv*'
  ./dev new my_ops
  ./dev test -R schema
  ./dev --version

Missing packages are installed with apt. build-venv/ is made with micromamba,
mamba or conda if there is one, and with venv if not. CC picks the compiler for
a new build folder, VC_WERROR=ON makes its warnings errors, and VC_LTO=OFF
makes it link much faster.
END
}

# The frameworks are imported only by its workers, so any recent Python can show its options.
usage_of_peers() {
  PYTHONPATH=$root/bench PATH=$venv/bin:$PATH python3 -B -m peers --help 2>/dev/null || usage
}

is_forwarded() {
  [[ $1 =~ ^(verify|coverage|bench|replay|run|opt|ops|select|suggest|merge|schemas|new)$ ]]
}

is_own() {
  [[ $1 =~ ^(build|test|sanitize|threads|fuzz|python|releases|peers|package|installs|aarch64|prepare|lint|format)$ ]]
}

check_known() {
  is_forwarded "$1" || is_own "$1" || fail "unknown command '$1'; see ./dev help"
}
