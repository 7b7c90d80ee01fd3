#!/usr/bin/env bash
# Gets the program of the action's own revision: from its release if it has one, or else by building it.
set -euo pipefail

folder=$RUNNER_TEMP/exposure
program=$folder/bin/exposure
[[ $RUNNER_OS != Windows ]] || program+=.exe
archive=$(tr '[:upper:]' '[:lower:]' <<<"exposure-$RUNNER_OS-$RUNNER_ARCH.tar.gz")
mkdir -p "$folder/bin"

if [[ $ACTION_REF == v* ]] &&
  gh release download "$ACTION_REF" --repo "$ACTION_REPOSITORY" --pattern "$archive" --dir "$folder" --clobber; then
  # tar would take the letter of a Windows drive for a host.
  (cd "$folder/bin" && tar -xzf "../$archive")
else
  echo "This revision has no $archive, so it is built, which takes some minutes."
  # Not from the workspace, whose own Rust settings would apply.
  (cd "$GITHUB_ACTION_PATH" && cargo install --locked --path . --root "$folder")
fi
echo "program=$program" >>"$GITHUB_OUTPUT"
