#!/usr/bin/env python3
"""Times `exposure history` on a generated repository, beside `git log --raw`.

It does so twice: on the pack that fast-import writes, whose deltas rest on older objects, and after a repack, where
they rest on newer ones. Exits 1 if the target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import median
from make_monorepo import Prose

MOST_RATIO = 3
SERVICES, SOURCES, DOCUMENTS, SKILLS, RULES = 40, 100, 30, 40, 10
# The share of commits that edit the start text, and of those that add or edit a file beside an imported one.
START_SHARE, DOCS_SHARE = 0.05, 0.1
FIRST_SECOND, SECONDS_BETWEEN = 1_600_000_000, 4 * 3600
CHECKED_POINTS = 5

# By path, the new text.
Commit = dict[str, str]


def commits(count: int) -> Iterator[Commit]:
    rng = random.Random(7)
    prose = Prose(rng)

    def source(service: int, index: int) -> Commit:
        return {f"services/svc-{service}/src/m{index % 8}/f{index}.rs": prose.body(3)}

    def skill(index: int) -> Commit:
        return {f".claude/skills/task-{index}/SKILL.md": prose.skill(f"task-{index}")}

    def rule(index: int) -> Commit:
        return {f".claude/rules/rule-{index}.md": prose.body(rng.randint(10, 30))}

    def instructions() -> Commit:
        return {"CLAUDE.md": f"# Acme\n\n@docs/overview.md\n\n{prose.body(rng.randint(60, 120))}"}

    def overview() -> Commit:
        return {"docs/overview.md": prose.body(rng.randint(30, 60))}

    first = instructions() | overview() | {".gitignore": "target/\n", "exposure.toml": "[exposure]\n"}
    for part in [*map(skill, range(SKILLS)), *map(rule, range(RULES))]:
        first |= part
    for service in range(SERVICES):
        first[f"services/svc-{service}/CLAUDE.md"] = prose.body(20)
        for index in range(SOURCES):
            first |= source(service, index)
    yield first

    for _ in range(count - 1):
        service, commit = rng.randrange(SERVICES), Commit()
        # An index past the first commit's adds a file.
        for _ in range(rng.randint(1, 4)):
            commit |= source(service, rng.randrange(SOURCES * 3 // 2))
        if rng.random() < DOCS_SHARE:
            commit[f"docs/note-{rng.randrange(DOCUMENTS)}.md"] = prose.body(10)
        if rng.random() < START_SHARE:
            edits = [instructions(), overview(), skill(rng.randrange(2 * SKILLS)), rule(rng.randrange(2 * RULES))]
            commit |= rng.choice(edits)
        yield commit


def generate(root: Path, count: int) -> None:
    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    stream = []
    for number, commit in enumerate(commits(count)):
        committer = f"committer Bench <bench@example.com> {FIRST_SECOND + number * SECONDS_BETWEEN} +0000"
        stream.append(f"commit refs/heads/main\n{committer}\n{data(f'Change {number}')}")
        stream.extend(f"M 100644 inline {path}\n{data(text)}" for path, text in commit.items())
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="".join(stream).encode(), check=True)


def output(root: Path, *command: str) -> bytes:
    return subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE).stdout


def check_answers(program: str, root: Path, count: int) -> None:
    """A fast wrong answer is no result: every commit must be read, and points must agree with their checkouts."""
    history = json.loads(output(root, program, "history", "--limit=0", "--format=json"))
    points = history["points"]
    assert history["commits_read"] == count and len(points) > count * START_SHARE / 2, f"only {len(points)} points"
    for point in points[:: max(1, len(points) // CHECKED_POINTS)]:
        output(root, "git", "checkout", "--quiet", "--force", point["commit"])
        assert json.loads(output(root, program, "--format=json"))["start_tokens"] == point["start_tokens"], point
    output(root, "git", "checkout", "--quiet", "--force", "main")
    print(f"{count} commits, {len(points)} points")


def meets_target(program: str, root: Path, pack: str) -> bool:
    floor = median(lambda _: output(root, "git", "log", "--raw"), 5)
    ours = median(lambda _: output(root, program, "history", "--limit=0", "--format=json"), 5)
    verdict = f"ratio {ours / floor:.2f}, at most {MOST_RATIO}{'  MISSED' if ours > MOST_RATIO * floor else ''}"
    print(f"{pack:<12} git log --raw {floor:>6.0f} ms   history {ours:>6.0f} ms   {verdict}")
    return ours <= MOST_RATIO * floor


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="a release build of exposure")
    parser.add_argument("--commits", type=int, default=5000)
    arguments = parser.parse_args()
    program = os.path.abspath(arguments.program)

    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        generate(root, arguments.commits)
        check_answers(program, root, arguments.commits)
        met = [meets_target(program, root, "fast-import")]
        output(root, "git", "repack", "-adfq")
        met.append(meets_target(program, root, "repacked"))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
