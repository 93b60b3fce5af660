#!/bin/bash
# Builds Gasket and installs it.
set -euo pipefail

usage() {
  cat <<USAGE
usage: $0 [-p PREFIX] [--with LIBRARY,...] [--without LIBRARY,...]

Builds Gasket and installs it into PREFIX (default /opt/GPI2), below \$DESTDIR if that is set.
One build serves every network, scheduler and MPI. Each optional library is used if it is found;
--with makes its absence an error, and --without leaves it out. They are:
$(awk '$2 == "optional" {printf "  %-9s", $1; $1 = $2 = $3 = $4 = $5 = $6 = $7 = $8 = ""; sub(/^ +/, " "); print}' \
    "$(dirname "$0")/third_party/libraries.txt")
Libraries are found through PKG_CONFIG_PATH, CPATH and LIBRARY_PATH. CC names the compiler.
USAGE
}

fail() {
  echo "install.sh: $1" >&2
  exit "${2:-1}"
}

prefix=/opt/GPI2
export GASKET_WITH GASKET_WITHOUT
while (($#)); do
  case $1 in
    -p | --prefix)
      prefix=${2:-}
      shift
      ;;
    --prefix=*) prefix=${1#*=} ;;
    --with=* | --without=*) set -- "$1" "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --with | --without)
      [[ -n ${2:-} ]] || fail "$1 needs a library; see --help" 2
      if [[ $1 == --with ]]; then GASKET_WITH+=" $2"; else GASKET_WITHOUT+=" $2"; fi
      shift
      ;;
    -h | --help)
      usage
      exit 0
      ;;
    *) fail "unknown argument '$1'; see --help" 2 ;;
  esac
  [[ -n $prefix ]] || fail "the prefix is missing; see --help" 2
  shift
done

# The shell leaves the tilde of --prefix=~/folder alone.
if [[ $prefix == \~/* ]]; then prefix=$HOME/${prefix:2}; fi
prefix=$(realpath --canonicalize-missing --no-symlinks -- "$prefix")
if [[ -n ${DESTDIR:-} ]]; then DESTDIR=$(realpath --canonicalize-missing -- "$DESTDIR"); fi
root=${DESTDIR:-}$prefix
if ! mkdir -p "$root" || [[ ! -w $root ]]; then
  fail "cannot write to $root; choose another folder with -p"
fi

cd "$(dirname "$0")"
if ((EUID == 0)) && [[ -z ${CONDA_PREFIX:-} ]] && command -v apt-get >/dev/null; then
  build/install-packages run build || echo "Trying with what is installed." >&2
fi

# Bazel does this again, but would bury a complaint in its own messages.
configuration=$(mktemp -d)
trap 'rm -rf "$configuration"' EXIT
third_party/configure "$configuration"
command -v "${BAZEL:-bazel}" >/dev/null || fail "Bazel is not in PATH; see docs/installing.md"

# A server that stayed would not notice a library that is added to a prefix.
trap 'rm -rf "$configuration"; build/bazel shutdown' EXIT
build/bazel build //:tree
packaging/install-tree "$(build/bazel info bazel-bin)/prefix" "$prefix"
cat "$configuration/summary.txt"
if command -v doxygen >/dev/null; then
  echo "The API reference: $(packaging/make-reference "$root/share/doc/gasket")"
else
  echo "No API reference: doxygen is not in PATH."
fi
echo "Gasket is installed in $root. To use it:"
echo "  export PATH=${prefix@Q}/bin:\$PATH PKG_CONFIG_PATH=${prefix@Q}/lib64/pkgconfig"
echo "or: module use ${prefix@Q}/share/modulefiles; module load gasket"
