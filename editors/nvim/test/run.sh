#!/usr/bin/env bash
# Tests the plugin in headless Neovim against the server that EXPOSURE_BIN names.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

mkdir "$tmp/bin"
ln -s "$(realpath "${EXPOSURE_BIN:?must name the server}")" "$tmp/bin/exposure"
export PATH=$tmp/bin:$PATH XDG_STATE_HOME=$tmp/state XDG_CACHE_HOME=$tmp/cache

# A copy, so that the help tags are not written into the checkout.
cp -R "$here/.." "$tmp/plugin"

for test in "$here"/*_test.lua; do
  cd "$("$here/../../fixture.sh" "$(mktemp -d "$tmp/XXXXXX")")"
  LUA_PATH="$here/?.lua;;" timeout 300 nvim --clean --headless -n --cmd "set runtimepath^=$tmp/plugin" -l "$test"
done
