# shellcheck shell=bash
# The set-up that the scripts share. Each step does nothing, and needs no network, once it is done.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
VENV=$ROOT/.venv

step() { printf '==> %s\n' "$*"; }

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^$/s/^# \?//p' "$0"; }

# shellcheck source=scripts/lib/packages.sh
source "$ROOT/scripts/lib/packages.sh"

make_venv() {
  if ! "$VENV/bin/python" -c 'import pip' &>/dev/null; then
    step "Creating $VENV"
    "${PYTHON:-python3}" -m venv --clear "$VENV"
  fi
  export PATH=$VENV/bin:$PATH
  # Relative, so that it survives a move of the checkout.
  python -c '
import os, pathlib, sys, sysconfig
packages = pathlib.Path(sysconfig.get_path("purelib"))
(packages / "stoker.pth").write_text(os.path.relpath(sys.argv[1], packages) + "\n")' \
    "$ROOT/build/release/python"
  # The command that pip would install.
  cat >"$VENV/bin/stoker" <<'EOF'
#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/python" -c '
import sys
sys.argv[0] = "stoker"
if sys.path[0] == "":
    del sys.path[0]
from stoker._cli import main
sys.exit(main())' "$@"
EOF
  chmod +x "$VENV/bin/stoker"
}

pip_install() {
  # Few of PyTorch's modules are ever imported, and compiling them all takes a minute.
  python -m pip install --quiet --no-compile --disable-pip-version-check "$@" </dev/null ||
    fail "pip could not install $*. This step needs a network connection, once."
}

# Installs scripts/requirements/NAME.txt for each name, unless that very list is installed already.
require_python_packages() {
  local name list stamp wanted
  for name; do
    list=$ROOT/scripts/requirements/$name.txt
    stamp=$VENV/installed-$name.txt
    wanted=$(cat "$list" ${STOKER_CONSTRAINTS:+"$STOKER_CONSTRAINTS"})
    if [[ ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
      step "Installing $(grep -v '^#' "$list" | paste -s -d ' ')"
      pip_install -r "$list" ${STOKER_CONSTRAINTS:+-c "$STOKER_CONSTRAINTS"}
      echo "$wanted" >"$stamp"
    fi
  done
}

# Takes a tool from PyPI unless the one on the PATH has at least the given version.
require_tool() {
  local tool=$1 least=$2 version
  version=$("$tool" --version 2>/dev/null | grep -Eo -m 1 '[0-9]+(\.[0-9]+)+') || version=0
  if ! printf '%s\n' "$least" "$version" | sort -C -V; then
    step "Installing $tool"
    pip_install --force-reinstall "$tool>=$least" ${STOKER_CONSTRAINTS:+-c "$STOKER_CONSTRAINTS"}
    hash -r
  fi
}

# Prepares everything that a build needs, with the system packages of any further groups.
set_up() {
  [[ -w $ROOT ]] || fail "The build goes into $ROOT, which you cannot write to. Use your own clone."
  mkdir -p "$ROOT/build/release/python"
  require_packages build "$@"
  make_venv
  require_python_packages build
  require_tool cmake 3.25
  require_tool ninja 1.10
}

# Runs a command with its output in build/NAME.log, the end of which is shown if it fails.
logged() {
  local log=$ROOT/build/$1.log
  shift
  "$@" &>"$log" </dev/null || fail "$(tail -n 100 "$log")"$'\n\n'"The whole output is in $log."
}

# The code is kept free of the warnings of CI's compiler. Those of another must not stop a user.
is_ci_compiler() { [[ $(compile -dumpversion) == 12 ]]; }

configure() {
  local preset=$1 options=("-DPython_EXECUTABLE=$VENV/bin/python")
  local cache=$ROOT/build/$preset/CMakeCache.txt
  # CMake refuses a cache that was made before the checkout moved.
  if [[ -f $cache ]] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$ROOT" "$cache"; then
    options+=(--fresh)
  fi
  # The demo does without the test libraries.
  if [[ -n $(missing_rows test) ]]; then
    options+=(-DSTOKER_TESTS=OFF -DSTOKER_BENCHMARKS=OFF)
  fi
  is_ci_compiler || options+=(-DSTOKER_WERROR=OFF)
  if [[ -n ${STOKER_CUDA_ARCHITECTURES:-} ]]; then
    options+=("-DSTOKER_CUDA_ARCHITECTURES=$STOKER_CUDA_ARCHITECTURES")
  fi
  (cd "$ROOT" && logged "configure-$preset" cmake --preset "$preset" "${options[@]}")
}

# Builds the given targets of a preset, or all of them.
build() {
  local preset=$1
  shift
  step "Building ${*:-everything} ($preset)"
  configure "$preset"
  cmake --build "$ROOT/build/$preset" --target "${@:-all}"
}
