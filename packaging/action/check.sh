#!/usr/bin/env bash
# Annotates the findings and, for a pull request, writes the diff to the job's summary. Either can fail the job.
set -euo pipefail

has_base() {
  git merge-base "$BASE" HEAD &>/dev/null
}

# A checkout has one commit by default. That is the pull request's merge, so its parents are most often enough.
fetch_base() {
  local head
  head=$(git rev-parse HEAD)
  has_base || git fetch --quiet --no-tags --deepen=1 origin "$head" || true
  has_base || git fetch --quiet --no-tags --depth=2147483647 origin "$head" "$BASE" || true
}

status=0
"$PROGRAM" validate --format github ${FAIL_ON:+--fail-on "$FAIL_ON"} || status=$?
if [[ -n $BASE ]]; then
  fetch_base
  "$PROGRAM" diff "$BASE" --format markdown ${MAX_GROWTH:+--max-growth "$MAX_GROWTH"} >>"$GITHUB_STEP_SUMMARY" || {
    status=$?
    ((status != 2)) || echo "::error title=exposure diff::The start grew by more than $MAX_GROWTH tokens. See the summary."
  }
fi
exit "$status"
