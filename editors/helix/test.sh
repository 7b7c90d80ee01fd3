#!/usr/bin/env bash
# Tests languages.toml in Helix, driven through tmux, against the server that EXPOSURE_BIN names.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
tmp=$(mktemp -d)
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$tmp"' EXIT

terminal() {
  tmux -u -f /dev/null -S "$tmp/tmux" "$@"
}

keys() {
  terminal send-keys "$@"
}

shows() {
  [[ $(terminal capture-pane -p) == *"$1"* ]]
}

hides() {
  ! shows "$1"
}

# A terminal has no events to wait on, so poll it.
await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    if ((SECONDS > deadline)); then
      terminal capture-pane -p
      echo "timed out: $*" >&2
      exit 1
    fi
    sleep 0.05
  done
}

# Helix drops a request that is made before the server has started, so ask until there is an answer.
hover_shows() {
  shows "$1" && return
  keys Space k
  return 1
}

# holds FILE TEXT
holds() {
  grep -qsF -- "$2" "$1"
}

# Helix applies an edit when its answer comes, and leaves the texts unsaved.
saved() {
  keys ':write-all' Enter
  holds "$@"
}

validate_exits() {
  local status=0
  exposure validate >/dev/null || status=$?
  ((status == $1))
}

mkdir -p "$tmp/bin" "$tmp/config/helix"
ln -s "$(realpath "${EXPOSURE_BIN:?must name the server}")" "$tmp/bin/exposure"
cp "$here/languages.toml" "$tmp/config/helix"
export PATH=$tmp/bin:$PATH XDG_CONFIG_HOME=$tmp/config XDG_CACHE_HOME=$tmp/cache
cd "$("$here/../fixture.sh" "$tmp")"

terminal new-session -d -x 160 -y 40 'hx .claude/skills/late-delivery/SKILL.md:3'
await shows NOR
keys 'A after a chargeback'
await shows 'after a chargeback'
# Escape must be read alone, or it makes the next key an Alt chord.
keys Escape
await shows NOR
await shows '● 1'
keys ':write' Enter
await validate_exits 2
echo "ok another area's term gets a diagnostic"

keys 2Ggl Space k
await shows Area
await shows Phase
await shows tokens
keys Escape
await hides Phase
echo "ok a skill's name has a hover"

keys ']d'
await shows 'names term "chargeback"'
keys Space a
await shows 'Accept '
# Accept is the last action, and the menu wraps around.
keys Up Enter
await hides '● 1'
keys ':write-all' Enter
await validate_exits 0
grep -q 'reason = "TODO' exposure.toml
echo "ok the accept quick fix carries its edit"

cd "$("$here/../fixture.sh" "$(mktemp -d "$tmp/XXXXXX")")"
"$here/../tangle.sh" .
echo 'editor.statusline.right = ["workspace-diagnostics"]' >"$tmp/counting.toml"
terminal new-window -c "$PWD" hx --config "$tmp/counting.toml" CLAUDE.md:7:9
await shows 'after a complaint'
# The diagnostic of another file says that the server has started.
await shows 'W ● 1'
keys Space r
await shows rename-to:
keys C-u slow-delivery Enter
await shows 'Run /slow-delivery'
await saved exposure.toml 'slow-delivery = "shipping"'
await holds .claude/skills/slow-delivery/SKILL.md 'name: slow-delivery'
[[ ! -e .claude/skills/late-delivery ]]
echo "ok renaming a skill at a use renames its folder and its other uses"

keys 9G Space a
await shows 'Move the section'
keys Enter
await hides 'Never round'
await saved .claude/rules/payments.md 'Never round'
echo "ok a section's move is a code action"

keys ':open .claude/skills/track-parcel/SKILL.md' Enter ']d'
await shows 'names term "courier"'
keys Space a
await shows 'Move it'
keys Down Enter
moved=services/shipping/.claude/skills/track-parcel
await saved $moved/SKILL.md "Bash($moved/scripts/go.sh)"
await holds .claude/settings.json $moved/scripts/go.sh
[[ $($moved/scripts/go.sh) == 'On its way.' && ! -e .claude/skills/track-parcel ]]
[[ -z $(find . -name '.exposure-*') ]]
echo "ok a skill moves into a new folder, and its paths follow"

keys ':open docs/style.md' Enter ':move style.md' Enter
await saved CLAUDE.md '@style.md'
await holds style.md '(docs/index.md)'
echo "ok :move mends the import and the file's own link"

# open_alone FILE TEXT writes a repository, and opens FILE in a Helix of its own, so that it alone starts the server.
open_alone() {
  local repo
  repo=$(mktemp -d "$tmp/XXXXXX")
  git init --quiet "$repo"
  mkdir -p "$repo/src" "$(dirname "$repo/$1")"
  touch "$repo/src/a.ts"
  printf '%b' "$2" >"$repo/$1"
  terminal new-window -c "$repo" "hx $1"
  await shows "$1"
}

open_alone .cursor/rules/a.mdc '---\nglobs: "src/**"\n---\nUse tabs.\n'
await shows '● 1'
keys ']d'
await shows EX201
echo "ok a Cursor rule's quoted globs get EX201"

open_alone .cursorrules 'Use tabs.\n'
await hover_shows tokens
echo "ok .cursorrules has a hover"

open_alone opencode.jsonc '{ "instructions": ["docs/missing.md"] }\n'
await shows '● 1'
keys ']d'
await shows EX105
echo "ok opencode.jsonc gets a diagnostic"
