#!/usr/bin/env bash
# Usage: try.sh PROGRAM. Has an installed program check a copy of the example, and serve an editor.
set -euo pipefail

exposure=$1
tmp=$(mktemp -d)
trap 'cd / && rm -rf "$tmp"' EXIT

fail() {
  echo "error: $exposure: $*" >&2
  exit 1
}

send() {
  printf 'Content-Length: %d\r\n\r\n%s' "${#1}" "$1"
}

cp -R "$(dirname "$0")/../examples/acme" "$tmp/acme"
cd "$tmp/acme"

status=0
findings=$("$exposure" validate) || status=$?
((status == 2)) || fail "validate exited $status on the example, not 2: $findings"
[[ $findings == *AR9W0* ]] || fail "validate did not report AR9W0 on the example: $findings"

replies=$({
  send '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"processId":null,"rootUri":null,"capabilities":{}}}'
  send '{"jsonrpc":"2.0","id":2,"method":"shutdown"}'
  send '{"jsonrpc":"2.0","method":"exit"}'
} | "$exposure" lsp) || fail "the server did not exit cleanly"
[[ $replies == *'"hoverProvider"'* ]] || fail "the server did not answer initialize: $replies"
echo "$exposure works"
