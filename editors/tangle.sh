#!/usr/bin/env bash
# Usage: tangle.sh REPO. Gives the fixture files that name each other, and a section to move. Commits all.
set -euo pipefail
cd "$1"

skill=.claude/skills/track-parcel
mkdir -p $skill/scripts

cat >$skill/SKILL.md <<EOF
---
name: track-parcel
description: Ask the courier where a parcel is
allowed-tools: Bash($skill/scripts/go.sh)
---

Run \`$skill/scripts/go.sh\`.
EOF

printf '#!/bin/sh\necho On its way.\n' >$skill/scripts/go.sh
chmod +x $skill/scripts/go.sh

cat >.claude/settings.json <<EOF
{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "$skill/scripts/go.sh" }] }] } }
EOF

echo "See [tracking](../$skill/SKILL.md)." >docs/index.md
echo 'The rest is in [the index](index.md).' >>docs/style.md

cat >>CLAUDE.md <<'EOF'

Run /late-delivery after a complaint.

## Payments

Every refund goes through `services/payments/refund.py`, which checks the amount against the order.
Never round an amount: `services/payments/main.py` keeps cents from the first step to the last.
Write each step to `services/payments/journal.py` before you call the bank, so that a retry is safe.
A refund that the bank refuses twice goes to `services/payments/review.py`, where a person decides.
EOF
touch services/payments/{pyproject.toml,refund.py,journal.py,review.py,bank.py}
touch services/shipping/{pyproject.toml,labels.py,routes.py,rates.py,scans.py,depots.py}

git add --all
git -c user.name=Test -c user.email=test@example.com -c commit.gpgSign=false commit --quiet --message Start
