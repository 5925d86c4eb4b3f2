# shellcheck shell=bash
# The Python environments: one with the pinned frameworks and linters, and two with other releases.

venv=$root/build-venv pins=$root/requirements-dev.txt

find_conda() { type -P micromamba mamba conda | sed -n 1p || true; }

# PyPI's PyTorch for Linux brings CUDA with it, and conda-forge has a build without.
create_environment() {
  local conda options packages
  conda=$(find_conda)
  if [[ -n $conda ]]; then
    read -ra packages < <(sed -n 's/^# conda: //p' "$pins")
    options=(--yes --quiet --prefix "$venv" --override-channels --channel conda-forge)
    [[ $conda != */micromamba ]] || options+=(--no-pyc)
    "$conda" create "${options[@]}" "${packages[@]}" pip >&2
    return
  fi
  need python3 python3-venv python3-dev
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "the pinned frameworks need Python 3.11 or later; with micromamba, any Python will do"
  say "there is no micromamba, mamba or conda, so PyTorch comes from PyPI:" \
    "a large download, of several gigabytes"
  python3 -m venv "$venv"
}

# The copy of the pins is written last, so an interrupted attempt is started afresh.
use_environment() {
  if ! cmp -s "$pins" "$venv/pins.txt"; then
    say "making the Python environment in $venv"
    rm -rf "$venv"
    create_environment </dev/null || fail "could not make the Python environment"
    pip_install --requirement "$pins" || fail "could not install what $pins lists"
    cp "$pins" "$venv/pins.txt"
  fi
}

# Only the environment's own commands get its PATH: its cmake is not the one that builds the C.
in_environment() { (cd "$root" && PATH=$venv/bin:$PATH PYTHONNOUSERSITE=1 "$@"); }

# Compiling every module of three frameworks would take longer than compiling the few in use.
pip_install() {
  in_environment python -m pip install --quiet --no-compile --disable-pip-version-check \
    --root-user-action=ignore "$@"
}

# with_release oldest|newest COMMAND... runs one of the functions above on that environment.
with_release() {
  local venv=$root/build-$1 pins=$root/requirements-$1.txt
  "${@:2}"
}

use_release() {
  [[ -n $(find_conda) ]] || fail "other releases of Python need micromamba, mamba or conda"
  with_release "$1" use_environment
}
