# shellcheck shell=bash
# Finds the system packages in cmake/packages.txt, and installs them or says how to.
# setup.sh sources this file, and defines ROOT, step and fail.

LLVM_VERSION=22

compile() { "${CXX:-c++}" "$@"; }

has_header() {
  local prefixes prefix flags=()
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  if [[ -n ${CONDA_PREFIX:-} && $(command -v "${CXX:-c++}") == "$CONDA_PREFIX"/* ]]; then
    prefixes+=("$CONDA_PREFIX")
  fi
  for prefix in "${prefixes[@]}"; do
    flags+=(-I "$prefix/include")
  done
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | compile "${flags[@]}" -E -x c++ -
}

check_compiler() {
  printf '#include <source_location>\nauto line = std::source_location::current();\n' |
    compile -std=c++20 -fsyntax-only -x c++ -
}

check_sanitizers() {
  local sanitizers
  for sanitizers in address,undefined thread; do
    echo 'int main() {}' | compile -fsanitize=$sanitizers -x c++ - -o "$ROOT/build/probe" || return
  done
  rm "$ROOT/build/probe"
}

check_fuzzer() {
  echo 'extern "C" int LLVMFuzzerTestOneInput() { return 0; }' |
    "$(llvm_tool clang++)" -fsanitize=fuzzer,address -x c++ - -o "$ROOT/build/probe" &&
    rm "$ROOT/build/probe"
}

check_python() {
  local python=$ROOT/.venv/bin/python
  [[ -x $python ]] || python=${PYTHON:-python3}
  "$python" -c '
import ensurepip, os, sys, sysconfig
header = os.path.join(sysconfig.get_path("include"), "Python.h")
sys.exit(sys.version_info < (3, 10) or not os.path.exists(header))'
}

# Prints the path of an LLVM tool of the pinned version, whether or not its name has that suffix.
llvm_tool() {
  command -v "$1-$LLVM_VERSION" ||
    { [[ $("$1" --version) == *"version $LLVM_VERSION."* ]] && command -v "$1"; }
}

is_present() {
  local subject=${1#*:}
  case $1 in
    header:*) has_header "$subject" ;;
    command:*) command -v "$subject" ;;
    llvm:*) llvm_tool "$subject" ;;
    check:*) "check_$subject" ;;
  esac </dev/null &>/dev/null
}

# Prints the table's rows for the given groups.
package_rows() {
  local name group rest
  while read -r name group rest; do
    if [[ $name != '#' && " $* " == *" $group "* ]]; then
      echo "$name $group $rest"
    fi
  done <"$ROOT/cmake/packages.txt"
}

# Prints those of the rows that are not installed.
missing_rows() {
  local name group probe rest
  package_rows "$@" | while read -r name group probe rest; do
    is_present "$probe" || echo "$name $group $probe $rest"
  done
}

# Prints one column of the rows on standard input, as one line without repeats.
column_of() {
  local -A columns=([name]=1 [apt]=4 [dnf]=5 [pacman]=6 [zypper]=7 [conda]=8)
  tr -s ' ' | cut -d ' ' -f "${columns[$1]}" | tr , '\n' | sed '/^-$/d' | sort -u |
    paste -s -d ' '
}

# Prints the system's package manager, if it is one that the table covers.
package_manager() {
  case " $(sed -n 's/^ID\(_LIKE\)\?=//p' /etc/os-release 2>/dev/null | tr "\"'\n" ' ')" in
    *" debian "* | *" ubuntu "*) echo apt ;;
    *" fedora "* | *" rhel "*) echo dnf ;;
    *" arch "*) echo pacman ;;
    *" suse "* | *" opensuse "*) echo zypper ;;
  esac
}

can_install() {
  [[ $(package_manager) == apt ]] && { ((EUID == 0)) || sudo -n true &>/dev/null; }
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  ((EUID == 0)) || apt=(sudo -n "${apt[@]}")
  step "Installing $*"
  # One unreachable repository fails the update, though the install may not need it.
  "${apt[@]}" update </dev/null || true
  "${apt[@]}" install -y --no-install-recommends "$@" </dev/null
}

# Prints the commands that install the given rows, which are among those of the given groups.
explain_install() {
  local rows=$1 manager sudo="sudo "
  shift
  local -A commands=([apt]="apt-get install" [dnf]="dnf install" [pacman]="pacman -S"
    [zypper]="zypper install")
  manager=$(package_manager)
  ((EUID != 0)) || sudo=""

  echo "These are missing or too old: $(column_of name <<<"$rows")"
  if [[ -n $manager ]]; then
    printf '\nInstall them with:\n    %s %s\n' "$sudo${commands[$manager]}" \
      "$(column_of "$manager" <<<"$rows")"
  fi
  if [[ $rows == *DLPack* && $manager != apt ]]; then
    printf '\nDLPack is one header. If your system has no package of it, clone\n'
    printf 'https://github.com/dmlc/dlpack and add that folder to CMAKE_PREFIX_PATH.\n'
  fi
  # Conda's libraries need conda's compiler, which does not see the system's: so list everything.
  printf '\nIn an active conda environment, which needs no root, use:\n'
  printf '    conda install -c conda-forge %s\n' "$(package_rows "$@" | column_of conda)"
  printf '\nStoker needs a C++20 compiler, and Python 3.10 or later. CXX, PYTHON and\n'
  printf 'CMAKE_PREFIX_PATH select a compiler, an interpreter and libraries in other places.\n'
}

# Ensures the packages of the given groups. The optional ones come along when packages can be
# installed, and are never demanded.
require_packages() {
  local rows packages
  if [[ -n $(missing_rows "$@" optional) ]]; then
    if can_install; then
      read -ra packages < <(missing_rows "$@" optional | column_of apt)
      apt_install "${packages[@]}" || true
    fi
    rows=$(missing_rows "$@")
    [[ -z $rows ]] || fail "$(explain_install "$rows" "$@")"
  fi
}
