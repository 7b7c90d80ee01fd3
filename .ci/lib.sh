# shellcheck shell=bash
# Sourced by every script here: strict mode, the checkout as working directory, and installers.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${EXPOSURE_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/exposure-ci}
mkdir -p "$cache"

fail() {
  echo "error: $*" >&2
  exit 1
}

# need_apt PACKAGE...
need_apt() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# install_once NAME INSTALLER SPEC... runs `INSTALLER $cache/NAME SPEC...` unless these specs are there already.
install_once() {
  local prefix=$cache/$1 installer=$2
  shift 2
  [[ $(cat "$prefix/.specs" 2>/dev/null) != "$*" ]] || return 0
  echo "Installing $*"
  rm -rf "$prefix"
  "$installer" "$prefix" "$@"
  echo "$*" >"$prefix/.specs"
}

from_conda() {
  micromamba create --quiet --yes --channel conda-forge --prefix "$@" >/dev/null
}

from_pip() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet "${@:2}"
}

# need NAME INSTALLER SPEC... also puts the programs on PATH.
need() {
  install_once "$@"
  PATH=$cache/$1/bin:$PATH
}

# Takes every folder with a Rust tool off PATH.
forget_rust() {
  local folder folders kept=
  IFS=: read -ra folders <<<"$PATH"
  for folder in "${folders[@]}"; do
    [[ -e $folder/cargo || -e $folder/rustc ]] || kept+=$folder:
  done
  PATH=${kept%:}
}

# The editor tests run $EXPOSURE_BIN, by default the checkout's release build.
need_server() {
  EXPOSURE_BIN=$(realpath -m "${EXPOSURE_BIN:-target/release/exposure}")
  [[ -x $EXPOSURE_BIN ]] || fail "no server at $EXPOSURE_BIN: run 'cargo build --release' or set EXPOSURE_BIN"
  export EXPOSURE_BIN
}
