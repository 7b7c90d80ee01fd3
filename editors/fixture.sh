#!/usr/bin/env bash
# Usage: fixture.sh DIR. Writes the editor tests' repository below DIR and prints its path. It has no findings.
set -euo pipefail

# Each editor percent-encodes these characters in its own way.
repo="$1/my repo+é@[x]"

write() {
  mkdir -p "$(dirname "$repo/$1")"
  cat >"$repo/$1"
}

git init --quiet "$repo"

write exposure.toml <<'EOF'
[exposure]
start_budget = 6000

[[exposure.areas]]
name = "payments"
paths = ["services/payments"]
terms = ["chargeback"]

[[exposure.areas]]
name = "shipping"
paths = ["services/shipping"]
terms = ["courier"]

[exposure.skill_areas]
late-delivery = "shipping"
EOF

write CLAUDE.md <<'EOF'
# Shop

Keep each commit small.

@docs/style.md
EOF

write .claude/skills/late-delivery/SKILL.md <<'EOF'
---
name: late-delivery
description: Find out why a café's 📦 is late
---

Start with the last scan.
EOF

# Any line of its own would be hidden from Claude Code, which is a finding.
write AGENTS.md <<<'Keep each commit small.'
write docs/style.md <<<'Name things after what they do.'
write services/payments/CLAUDE.md <<<'Amounts are in cents.'
write services/payments/main.py <<<'CENTS = 100'
write services/shipping/CLAUDE.md <<<'Weights are in grams.'

echo "$repo"
