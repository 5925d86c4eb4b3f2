# shellcheck shell=bash
# Checking the sources.

# Prints the files given, or else all C, each followed by a zero byte.
c_files() {
  if (($# > 0)); then
    printf '%s\0' "$@"
  else
    find "$root" -mindepth 1 -type d \( -name build -o -name 'build-*' -o -name '.*' \) -prune \
      -o -type f \( -name '*.c' -o -name '*.h' -o -name '*.inc' \) -print0
  fi
}

# tidy FOLDER, for the files on standard input
tidy() {
  xargs -0 -r -n 1 -P "$jobs" clang-tidy --quiet -p "$1" 2>&1 |
    sed -E '/^[0-9]+ warnings? (and [0-9]+ errors? )?generated\.$/d'
}

# Headers and templates are tidied through the sources that include them. A kernel is in the
# compile database once per instruction set, and so is tidied for each.
lint_c() {
  local status=0 extension='/python\/engine\/[^/]*\.c$/' sources
  c_files "$@" | xargs -0 "$formatter" --dry-run --Werror || status=1

  quietly configure "$root/build-lint" -DCMAKE_C_COMPILER=clang
  c_files "$@" | sed -zn "${extension}d; /\.c\$/p" | tidy "$root/build-lint" || status=1

  readarray -d '' sources < <(c_files "$@" | sed -zn "${extension}p")
  if ((${#sources[@]} > 0)); then
    use_environment
    quietly in_environment configure "$venv/lint" -DCMAKE_C_COMPILER=clang -DSKBUILD=2 \
      "-DPython_EXECUTABLE=$venv/bin/python"
    printf '%s\0' "${sources[@]}" | tidy "$venv/lint" || status=1
  fi
  return "$status"
}

lint_python() {
  local status=0
  use_environment
  in_environment ruff check || status=1
  in_environment ruff format --check || status=1
  in_environment mypy || status=1
  return "$status"
}
