#!/bin/bash
# Builds Gasket and installs it.
set -euo pipefail

usage() {
  cat <<USAGE
usage: $0 [-p PREFIX]

Builds Gasket and installs it into PREFIX (default /opt/GPI2), below \$DESTDIR if that is set.
One build serves every network, scheduler and MPI, so there is nothing else to choose.
USAGE
}

fail() {
  echo "install.sh: $1" >&2
  exit "${2:-1}"
}

prefix=/opt/GPI2
while (($#)); do
  case $1 in
    -p | --prefix)
      prefix=${2:-}
      shift
      ;;
    --prefix=*) prefix=${1#*=} ;;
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
bazel=${BAZEL:-bazel}
if ((EUID == 0)); then
  build/install-packages run build
else
  missing=$(build/install-packages --list run build)
  if [[ -n $missing ]]; then
    echo "These Debian packages are missing: $missing" >&2
    echo "As root, '$PWD/build/install-packages run build' installs them. Trying without." >&2
  fi
fi
command -v "$bazel" >/dev/null || fail "Bazel is not installed; see docs/installing.md"

"$bazel" build //:tree
packaging/install-tree "$("$bazel" info bazel-bin)/prefix" "$prefix"
echo "Gasket is installed in $root. To use it:"
echo "  export PATH=${prefix@Q}/bin:\$PATH PKG_CONFIG_PATH=${prefix@Q}/lib64/pkgconfig"
