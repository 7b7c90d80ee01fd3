#!/usr/bin/env python3
"""Checks that CPU time keeps in step with the input, one dimension at a time.

Each is measured at a size n and at 10n. Linear work gives a ratio of at most 10, and quadratic work nears 100.
Exits 1 if a ratio is above 30.
"""

from __future__ import annotations

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from lsp import Client

FACTOR, MAX_RATIO = 10, 30
RUNS = 3
# A shorter time is mostly noise, so it counts as this long.
FLOOR_SECONDS = 0.01
BROKEN_LINK = "See [this](gone.md).\n"
GIT = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]


@dataclass
class Repo:
    program: str
    root: Path

    def write(self, path: str, text: str | Iterable[str] = "") -> None:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text if isinstance(text, str) else "".join(text))

    def git(self, *arguments: str) -> None:
        subprocess.run([*GIT, *arguments], cwd=self.root, check=True, capture_output=True)

    def run(self, *arguments: str, status: int = 0) -> float:
        """The CPU seconds of the program and of what it starts."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run([self.program, *arguments], cwd=self.root, capture_output=True, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert done.returncode == status, f"{arguments[0]} exited {done.returncode}, not {status}: {done.stderr}"
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def time(self, *arguments: str, status: int = 0) -> float:
        return min(self.run(*arguments, status=status) for _ in range(RUNS))

    def time_init(self) -> float:
        def once() -> float:
            (self.root / "exposure.toml").unlink(missing_ok=True)
            return self.run("init")

        return min(once() for _ in range(RUNS))

    def time_server(self, act: Callable[[Client, int], None], steps: int, opened: str | None = None) -> float:
        """The CPU seconds that a started server spends on the steps."""
        # The server reads files that were just written a second time.
        for path in [self.root, *self.root.rglob("*")]:
            os.utime(path, (0, 0))
        with Client([self.program, "lsp"], self.root, timeout=600) as client:
            if opened:
                client.open(opened)
            before = cpu_when_idle(client)
            for step in range(steps):
                act(client, step)
                cpu_when_idle(client)
            return cpu_when_idle(client) - before


def cpu_when_idle(client: Client) -> float:
    # The reply follows all earlier work, and costs the same at any size.
    client.call("exposure/status", {})
    return client.cpu_seconds()


def write_leaks(repo: Repo, count: int, separator: str) -> None:
    terms = [f"word{index}x" for index in range(count)]
    repo.write("exposure.toml", f'[[exposure.areas]]\nname = "billing"\npaths = ["billing"]\nterms = {terms}\n')
    repo.write("CLAUDE.md", (f"Mind the {term}.{separator}" for term in terms))


def write_dead_gates(repo: Repo, count: int) -> None:
    for index in range(count):
        repo.write(f".claude/rules/r{index}.md", f'---\npaths: ["**/gone{index}/**/*.ts"]\n---\nUse tabs.\n')
    for index in range(50 * count):
        repo.write(f"src/d{index // 50}/f{index}.ts")


def write_parts(repo: Repo, count: int, name: str, text: str = "") -> None:
    for index in range(count):
        repo.write(f"parts/p{index}/{name}", text)


def write_areas(repo: Repo, folders: Iterable[str]) -> None:
    area = '[[exposure.areas]]\nname = "a{}"\npaths = ["{}"]\n'
    repo.write("exposure.toml", (area.format(index, folder) for index, folder in enumerate(folders)))


def acceptances_of_one_file(repo: Repo, count: int) -> float:
    write_leaks(repo, count, "\n")
    repo.run("accept", "--reason", "Known.")
    return repo.time("validate")


def acceptances_with_globs(repo: Repo, count: int) -> float:
    entry = '[[lint.accept]]\nrule = "EX303"\npath = "parts/p{}/**"\nmatch = "gone.md"\nreason = "Known."\n'
    repo.write("exposure.toml", map(entry.format, range(count)))
    write_parts(repo, count, "CLAUDE.md", BROKEN_LINK)
    return repo.time("validate", "--strict")


def changed_files_and_findings(repo: Repo, count: int) -> float:
    write_parts(repo, count, "CLAUDE.md", BROKEN_LINK)
    repo.git("add", "--all")
    repo.git("commit", "--message", "First")
    for index in range(4 * count):
        repo.write(f"out/f{index}.ts")
    return repo.time("validate", "--changed")


def codex_rules_and_instruction_files(repo: Repo, count: int) -> float:
    write_parts(repo, count, "AGENTS.md", "Some text here.\n" * 100)
    for index in range(count):
        repo.write(f"parts/p{index}/.codex/rules/r{index}.md", "Use tabs.\n")
    return repo.time("validate")


def dead_links_and_names(repo: Repo, count: int) -> float:
    """One folder has all the names. Half of the links are a slip away from one, and half name it in another folder."""
    for index in range(count):
        links = f"[a](../../docs/giude-{index}.md) [b](../../old/guide-{index}.md)\n"
        repo.write(f"parts/p{index}/CLAUDE.md", links)
    for index in range(10 * count):
        repo.write(f"docs/guide-{index}.md")
    return repo.time("validate")


def dead_paths_and_moved_files(repo: Repo, count: int) -> float:
    for index in range(count):
        repo.write(f"old/p{index}/main.rs", f"// {index}\n")
    repo.write("CLAUDE.md", (f"See `old/p{index}/main.rs`.\n" for index in range(count)))
    repo.git("add", "--all")
    repo.git("commit", "--message", "First")
    repo.git("mv", "old", "new")
    repo.git("commit", "--message", "Move")
    return repo.time("validate")


def findings_on_one_line(repo: Repo, count: int) -> float:
    write_leaks(repo, count, " ")
    return repo.time("validate", status=2)


def gates_and_source_files(repo: Repo, count: int) -> float:
    write_dead_gates(repo, count)
    return repo.time("validate")


def reads_by_gates_and_files(repo: Repo, count: int) -> float:
    for index in range(count):
        paths = f'["**/d{index}/**/*.ts", "**/*.x{index}", "src/d{index}/f*1.ts"]'
        repo.write(f".claude/rules/r{index}.md", f"---\npaths: {paths}\n---\nUse tabs.\n")
    for index in range(50 * count):
        repo.write(f"src/d{index // 50}/f{index}.ts")
    return repo.time("reads")


def new_file_and_dead_gates(repo: Repo, count: int) -> float:
    def create(client: Client, step: int) -> None:
        path = f"src/new{step}.ts"
        repo.write(path)
        client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": client.uri(path), "type": 1}]})

    write_dead_gates(repo, count)
    return repo.time_server(create, steps=10)


def keystroke_and_acceptances(repo: Repo, count: int) -> float:
    def type_letter(client: Client, _: int) -> None:
        start = {"line": 0, "character": 0}
        client.change("CLAUDE.md", {"range": {"start": start, "end": start}, "text": "a"})

    write_leaks(repo, count, "\n")
    repo.run("accept", "--reason", "Known.")
    return repo.time_server(type_letter, steps=20, opened="CLAUDE.md")


def starts_by_areas_and_skills(repo: Repo, count: int) -> float:
    write_parts(repo, count, "main.rs")
    write_areas(repo, (f"parts/p{index}" for index in range(count)))
    for index in range(count):
        for client in (".claude", ".agents"):
            repo.write(f"{client}/skills/s{index}/SKILL.md", f"---\nname: s{index}\ndescription: Helps.\n---\nSteps.\n")
    return repo.time("starts")


def starts_by_folder_depth(repo: Repo, count: int) -> float:
    """The number of areas is fixed, and each level above one has an instruction file for each client."""
    areas = range(20)
    write_areas(repo, (f"p{area}" + "/d" * count for area in areas))
    for area in areas:
        for depth in range(count + 1):
            for name in ("CLAUDE.md", "AGENTS.md"):
                repo.write(f"p{area}{'/d' * depth}/{name}", "Be brief.\n")
    return repo.time("starts")


def init_by_codeowners_lines(repo: Repo, count: int) -> float:
    write_parts(repo, count, "main.rs")
    lines = "/parts/p{0}/ @acme/t{1}\n/parts/p{0}/**/*.proto @acme/api\n"
    repo.write("CODEOWNERS", (lines.format(index, index // 5) for index in range(count)))
    return repo.time_init()


def init_by_codeowners_wildcards(repo: Repo, count: int) -> float:
    for index in range(count):
        repo.write(f"parts/old-p{index}-api/main.rs")
    repo.write("CODEOWNERS", (f"[Team {index}] @acme/t{index}\n*-p{index}-*/\n" for index in range(count)))
    return repo.time_init()


def init_by_single_owners(repo: Repo, count: int) -> float:
    write_parts(repo, count, "main.rs")
    repo.write("CODEOWNERS", (f"/parts/p{index}/ @user{index % 30}\n" for index in range(count)))
    return repo.time_init()


def init_by_namesakes(repo: Repo, count: int) -> float:
    """The folders' names have no Latin letter or digit, so only a number tells their areas apart."""
    for index in range(count):
        repo.write(f"parts/{chr(0x4E00 + index)}/api/main.rs")
    repo.write("CODEOWNERS", "api/ @user\n")
    return repo.time_init()


def init_by_workspace_members(repo: Repo, count: int) -> float:
    write_parts(repo, count, "package.json", "{}")
    for index in range(count):
        repo.write(f"top{index}/main.rs")
    patterns = (f'  - "parts/p{index}"\n  - "!**/old{index}/**"\n' for index in range(count))
    repo.write("pnpm-workspace.yaml", ["packages:\n", *patterns])
    return repo.time_init()


Dimension = Callable[[Repo, int], float]
# Each with its n.
DIMENSIONS: dict[Dimension, int] = {
    acceptances_of_one_file: 400,
    acceptances_with_globs: 150,
    changed_files_and_findings: 200,
    codex_rules_and_instruction_files: 60,
    dead_links_and_names: 200,
    dead_paths_and_moved_files: 200,
    findings_on_one_line: 600,
    gates_and_source_files: 40,
    reads_by_gates_and_files: 100,
    new_file_and_dead_gates: 20,
    keystroke_and_acceptances: 400,
    starts_by_areas_and_skills: 30,
    starts_by_folder_depth: 10,
    init_by_codeowners_lines: 500,
    init_by_codeowners_wildcards: 500,
    init_by_single_owners: 800,
    init_by_namesakes: 500,
    init_by_workspace_members: 500,
}


def measure(program: str, dimension: Dimension, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(program, Path(folder).resolve())
        repo.git("init")
        return dimension(repo, count)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("words", nargs="*", help="only the dimensions with one of these in their name")
    arguments = parser.parse_args()
    chosen = [it for it in DIMENSIONS if any(word in it.__name__ for word in arguments.words or [""])]
    if not chosen:
        parser.error("no dimension has such a name")

    print("| Dimension | n | CPU ms at n | At 10n | Ratio |\n|---|--:|--:|--:|--:|")
    missed = []
    for dimension in chosen:
        name, count = dimension.__name__.replace("_", " "), DIMENSIONS[dimension]
        small, large = (measure(str(arguments.program.resolve()), dimension, size) for size in (count, FACTOR * count))
        ratio = large / max(small, FLOOR_SECONDS)
        print(f"| {name} | {count} | {small * 1000:.0f} | {large * 1000:.0f} | {ratio:.1f} |", flush=True)
        if ratio > MAX_RATIO:
            missed.append(name)
    if missed:
        print(f"\nAbove a ratio of {MAX_RATIO}: {', '.join(missed)}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
