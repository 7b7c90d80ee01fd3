#!/usr/bin/env python3
"""Times the program on a generated monorepo, beside two floors and, if given, the peer agnix-lsp.

Floors: `find` over the same tree, and one small message sent through `cat` and parsed.
Exits 1 if a target is missed. Machines are noisy, so every target is a ratio within one run or a size.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from lsp import Client, Json
from make_monorepo import AREAS, AREAS_FILE, PROBE_SKILL, PROBE_TERM, generate

Figures = dict[str, float]
BRANCH_FILES = 1000
DESCRIPTION = {"line": 2, "character": len("description: ")}


def sample(action: Callable[[int], object], runs: int) -> list[float]:
    """Milliseconds per run, sorted."""
    times = []
    for run in range(runs):
        start = time.perf_counter()
        action(run)
        times.append((time.perf_counter() - start) * 1000)
    return sorted(times)


def median(action: Callable[[int], object], runs: int) -> float:
    return statistics.median(sample(action, runs))


def echo_floor() -> float:
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as cat:

        def round_trip(run: int) -> None:
            assert cat.stdin and cat.stdout
            cat.stdin.write(json.dumps({"id": run, "params": ["x" * 20] * 20}).encode())
            json.loads(cat.stdout.read(1 << 16))

        return median(round_trip, 1000)


def leaks(diagnostics: list[Json]) -> bool:
    return any(diagnostic.get("code") == "AR9W0" for diagnostic in diagnostics)


def typist(
    client: Client, path: str, at: Json, word: str, watched: str, is_peer: bool = False
) -> Callable[[int], None]:
    """Even runs type `word` and odd runs delete it; each waits for the diagnostics that follow on `watched`."""
    text = (client.root / path).read_text()
    offset = sum(map(len, text.splitlines(keepends=True)[: at["line"]])) + at["character"]
    sync = client.capabilities.get("textDocumentSync")
    incremental = (sync.get("change") if isinstance(sync, dict) else sync) == 2

    def keystroke(run: int) -> None:
        typed = run % 2 == 0
        if incremental:
            end = {**at, "character": at["character"] + (0 if typed else len(word))}
            client.change(path, {"range": {"start": at, "end": end}, "text": word if typed else ""})
        else:
            client.change(path, {"text": text[:offset] + word + text[offset:] if typed else text})
        client.wait_for_diagnostics(watched, lambda found: is_peer or leaks(found) == typed)

    return keystroke


def resident_mib(client: Client) -> float:
    status = Path(f"/proc/{client.process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024


def has_every_client(root: Path) -> bool:
    return (root / "exposure.toml").exists()


def check_answers(program: str, client: Client, scale: int) -> None:
    """A fast wrong answer is no result: the planted findings must be there, in both programs."""
    done = subprocess.run([program, "validate", "--format=json"], cwd=client.root, capture_output=True)
    findings = json.loads(done.stdout)["findings"]
    codes = Counter(finding["code"] for finding in findings)
    planted = {"AR9W0": 2 * AREAS * scale, "AR9W3": 1}
    if not has_every_client(client.root):
        planted |= {"AR964": 1, "EX402": 1}
    assert all(codes[code] == count for code, count in planted.items()), f"found {dict(codes)}, planted {planted}"
    assert any(f["code"] == "AR9W2" and f["path"] == PROBE_SKILL for f in findings), "the probe's collision is missing"
    client.settle()
    published = Counter((file, d["code"]) for file, all_of in client.diagnostics.items() for d in all_of)
    assert published == Counter((client.root / f["path"], f["code"]) for f in findings), "the server disagrees"


def time_command(program: str, command: str, root: Path) -> float:
    return median(lambda _: subprocess.run([program, command], cwd=root, capture_output=True, check=True), 3)


def measure(program: str, root: Path, scale: int) -> Figures:
    clean = (root / PROBE_SKILL).read_text()
    leaking = clean.replace("description: ", f"description: {PROBE_TERM} ")

    def start() -> float:
        began = time.perf_counter()
        with Client([program, "lsp"], root) as client:
            client.open(PROBE_SKILL, leaking)
            client.wait_for_diagnostics(PROBE_SKILL, leaks)
            return (time.perf_counter() - began) * 1000

    def validate(_: int) -> None:
        status = subprocess.run([program, "validate"], cwd=root, capture_output=True).returncode
        assert status == 2, f"validate exited {status} on a repository with errors"

    figures = {
        "walk floor": median(lambda _: subprocess.run(["find", root, "-name", "SKILL.md"], capture_output=True), 5),
        "validate": median(validate, 5),
        "start": statistics.median(start() for _ in range(5)),
        "echo floor": echo_floor(),
    }
    for command in ("clients", "reads", "advise") if has_every_client(root) else ():
        figures[command] = time_command(program, command, root)
    with Client([program, "lsp"], root) as client:
        client.settle()

        def save(run: int) -> None:
            (root / PROBE_SKILL).write_text(clean if run % 2 else leaking)
            client.wait_for_diagnostics(PROBE_SKILL, lambda found: leaks(found) != bool(run % 2))

        figures["disk change"] = median(save, 10)
        skills = sorted(root.glob(".claude/skills/team-*/SKILL.md"))[: BRANCH_FILES // 2]
        skills += sorted(root.glob("services/*/*/.claude/skills/*/SKILL.md"))[: BRANCH_FILES // 2]

        def switch_branch(run: int) -> float:
            """Milliseconds from the last of many writes until the server has caught up."""
            old, new = ("Apply once", "Use when") if run % 2 else ("Use when", "Apply once")
            for skill in skills:
                skill.write_text(skill.read_text().replace(old, new))
            began = time.perf_counter()
            save(run)
            client.settle()
            return (time.perf_counter() - began) * 1000

        figures["branch switch"] = statistics.median(map(switch_branch, range(4)))
        check_answers(program, client, scale)
        for path in (PROBE_SKILL, "CLAUDE.md", AREAS_FILE):
            client.open(path)
        client.settle()
        in_skill = sample(typist(client, PROBE_SKILL, DESCRIPTION, f"{PROBE_TERM} ", PROBE_SKILL), 300)
        figures["keystroke"] = statistics.median(in_skill)
        figures["keystroke p99"] = in_skill[-3]
        heading = {"line": 0, "character": 2}
        figures["keystroke, CLAUDE.md"] = median(
            typist(client, "CLAUDE.md", heading, f"{PROBE_TERM} ", "CLAUDE.md"), 100
        )
        terms = {"line": 4, "character": len("terms = [")}
        figures["keystroke, area map"] = median(typist(client, AREAS_FILE, terms, '"probe", ', PROBE_SKILL), 20)
        position = {"textDocument": {"uri": client.uri(PROBE_SKILL)}, "position": {"line": 1, "character": 7}}
        assert client.request("textDocument/hover", position), "no hover on a skill's name"
        figures["hover"] = median(lambda _: client.request("textDocument/hover", position), 100)
        check_answers(program, client, scale)
        figures["peak MiB"] = resident_mib(client)
        time.sleep(0.5)
        before = client.cpu_seconds()
        time.sleep(2)
        figures["idle CPU ms"] = (client.cpu_seconds() - before) * 1000
    return figures


def measure_peer(peer: str, root: Path) -> Figures:
    with Client([peer], root, timeout=300) as client:
        client.open(PROBE_SKILL)
        client.wait_for_diagnostics(PROBE_SKILL)
        busy = -1.0
        while busy != (busy := client.cpu_seconds()):  # its workspace scan must end before the timing starts
            time.sleep(1)
        client.call("bench/unknown", {})
        times = sample(typist(client, PROBE_SKILL, DESCRIPTION, f"{PROBE_TERM} ", PROBE_SKILL, is_peer=True), 100)
        return {"peer keystroke": statistics.median(times), "peer peak MiB": resident_mib(client)}


def targets(by_scale: dict[int, Figures]) -> list[tuple[str, float, float]]:
    """(name, figure, most allowed)."""
    large = by_scale[max(by_scale)]
    rows = [
        ("validate / walk floor", large["validate"] / large["walk floor"], 1.5),
        ("start / walk floor", large["start"] / large["walk floor"], 1.5),
        ("keystroke / echo floor", large["keystroke"] / large["echo floor"], 25),
        ("CLAUDE.md keystroke / echo floor", large["keystroke, CLAUDE.md"] / large["echo floor"], 25),
        ("hover / echo floor", large["hover"] / large["echo floor"], 8),
        ("area map keystroke / walk floor", large["keystroke, area map"] / large["walk floor"], 0.15),
        ("disk change / walk floor", large["disk change"] / large["walk floor"], 0.1),
        ("branch switch / walk floor", large["branch switch"] / large["walk floor"], 1),
        ("peak MiB", large["peak MiB"], 20 + (8 if "advise" in large else 6) * max(by_scale)),
        ("idle CPU ms in 2 s", large["idle CPU ms"], 10),
    ]
    for command, most in (("clients", 2), ("reads", 3), ("advise", 5)):
        if command in large:
            rows.append((f"{command} / walk floor", large[command] / large["walk floor"], most))
    if len(by_scale) > 1:
        rows.append(
            ("keystroke, largest / smallest scale", large["keystroke"] / by_scale[min(by_scale)]["keystroke"], 2.5)
        )
    if "peer keystroke" in large:
        rows.append(("keystroke / peer", large["keystroke"] / large["peer keystroke"], 0.05))
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="a release build of exposure")
    parser.add_argument("--peer", help="path of agnix-lsp")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--keep", type=Path, help="generate the trees here once, and reuse them")
    parser.add_argument("--every-client", action="store_true", help="the observed model, with six clients in use")
    arguments = parser.parse_args()

    by_scale = {}
    with tempfile.TemporaryDirectory() as scratch:
        for scale in arguments.scales:
            name = f"scale-{scale}-every-client" if arguments.every_client else f"scale-{scale}"
            root = (arguments.keep or Path(scratch)).resolve() / name
            if not (root / ".git").exists():
                generate(root, scale, arguments.every_client)
            by_scale[scale] = measure(os.path.abspath(arguments.program), root, scale)
            if arguments.peer:
                by_scale[scale] |= measure_peer(os.path.abspath(arguments.peer), root)

    print(f"{'ms, unless named':<38}" + "".join(f"{f'scale {scale}':>12}" for scale in by_scale))
    for name in by_scale[arguments.scales[0]]:
        print(f"{name:<38}" + "".join(f"{figures[name]:>12.2f}" for figures in by_scale.values()))
    print()
    rows = targets(by_scale)
    for name, figure, most in rows:
        print(f"{name:<38}{figure:>12.2f}  at most {most:<6}{'MISSED' if figure > most else ''}")
    missed = [f"{name} {figure:.2f}" for name, figure, most in rows if figure > most]
    print(f"{len(rows) - len(missed)} of {len(rows)} targets met" + (": missed " + "; ".join(missed) if missed else ""))
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
