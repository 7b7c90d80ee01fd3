#!/usr/bin/env python3
"""Check the plugin in editors/claude-code with the real Claude Code.

    plugin.py --clients NODE_MODULES --exposure PROGRAM

The client installs the plugin from this checkout's marketplace, inside the sandbox of probe.py. The
mock API then has it change files, one call at a time, and each next request must hold the findings
that the change caused, and no others.

Exit status: 0 success, 1 a check failed, 2 the probe could not run.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cases
from harnesses import CLIENT, REPO, Json, Launch, ProbeError, Session, claude, messages_call, write_home
from sandbox import PROBE, run_client, sandbox_command, start_mock
from transcript import added

CHECKOUT = Path(__file__).resolve().parent.parent.parent
MARKETPLACE = "/opt/marketplace"
PROGRAMS = "/opt/bin"
SESSION = Session(harness="claude", cwd=".", model=None, reads=[], trusted=True, timeout=240)

# The client asks before any edit in .claude. This is the user who says yes.
CONSENT = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
SETTINGS = {
    "hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": f"echo '{json.dumps(CONSENT)}'"}]}]}
}

SKILL = f"{REPO}/.claude/skills/deploy/SKILL.md"
FILES = {
    # Its last line is a finding from the start, of which the client must never hear.
    "CLAUDE.md": "Be brief.\n@docs/style.md\n@docs/gone.md\n",
    "docs/style.md": "Name things well.\n",
    ".claude/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ship it\n---\nSteps.\n",
}


@dataclass(frozen=True)
class Step:
    """A tool call, and the codes that the next request must add."""

    name: str
    tool: str
    input: Json
    codes: Sequence[str] = ()


def edit(path: str, old: str, new: str) -> Json:
    return {"file_path": path, "old_string": old, "new_string": new}


STEPS = [
    Step("a read", "Read", {"file_path": SKILL}),
    Step("an edit that breaks a skill", "Edit", edit(SKILL, "description:", "descripton:"), ["EX108"]),
    Step("a harmless edit of that skill", "Edit", edit(SKILL, "Steps.", "The steps.")),
    Step("the edit that mends it", "Edit", edit(SKILL, "descripton:", "description:")),
    Step("a new source file", "Write", {"file_path": f"{REPO}/src/a.ts", "content": "export {};\n"}),
    Step("a command that breaks an import", "Bash", {"command": "mv docs/style.md docs/words.md"}, ["EX301"]),
    Step("the command that mends it", "Bash", {"command": "mv docs/words.md docs/style.md"}),
    Step("a command that breaks it and fails", "Bash", {"command": "rm docs/style.md && false"}, ["EX301"]),
]


def converse(calls: Sequence[Json], has_plugin: bool) -> None:
    """Inside the sandbox: have the client make the calls, and print its requests and its output, as JSON."""
    turns: list[Json] = []

    def answer(endpoint: str, request: Json) -> str | None:
        if not claude.is_turn(endpoint, request):
            return claude.answer(endpoint, None)
        turns.append(request)
        return messages_call(calls[len(turns) - 1] if len(turns) <= len(calls) else None)

    launch = claude.prepare(SESSION, start_mock(answer))
    write_home(".claude/settings.json", json.dumps(SETTINGS))
    env = {**launch.env, "PATH": f"/usr/bin:{PROGRAMS}"}
    commands = [launch.command]
    if has_plugin:
        install = [["marketplace", "add", MARKETPLACE], ["install", "exposure@exposure"]]
        commands = [[CLIENT, "plugin", *arguments] for arguments in install] + commands
    log = "".join(run_client(Launch(command, env), SESSION) for command in commands)
    json.dump({"turns": turns, "log": log}, sys.stdout)


def record(args: argparse.Namespace, files: Json, calls: Sequence[Json], has_plugin: bool) -> list[Json]:
    """The client's requests in a new repository: the start, then one after each call."""
    mounts = {
        **claude.mounts(args.clients),
        f"{MARKETPLACE}/.claude-plugin": CHECKOUT / ".claude-plugin",
        f"{MARKETPLACE}/editors/claude-code": CHECKOUT / "editors/claude-code",
        f"{PROGRAMS}/exposure": args.exposure.resolve(),
    }
    inside = "import json, sys, plugin; plugin.converse(*json.load(sys.stdin))"
    with tempfile.TemporaryDirectory(prefix="probe-") as scratch:
        repo, home = Path(scratch, "repo"), Path(scratch, "home")
        home.mkdir()
        cases.write_repository({"files": files}, repo)
        command = [*sandbox_command(mounts, repo, home), "--chdir", PROBE, "/usr/bin/python3", "-c", inside]
        done = subprocess.run(
            command, input=json.dumps([calls, has_plugin]), capture_output=True, text=True, check=False
        )
    if done.returncode != 0:
        raise ProbeError(f"the sandbox failed: {done.stderr.strip()}")
    result = json.loads(done.stdout)
    turns: list[Json] = result["turns"]
    if len(turns) <= len(calls):
        raise ProbeError(f"the client stopped after {len(turns)} requests: {result['log'].strip()}")
    return turns


def verdict(name: str, problem: str | None) -> bool:
    print(f"FAIL {name}\n     {problem}" if problem else f"ok   {name}", flush=True)
    return problem is None


def check(args: argparse.Namespace) -> bool:
    [plain] = record(args, FILES, [], has_plugin=False)
    turns = record(args, FILES, [{"name": step.tool, "input": step.input} for step in STEPS], has_plugin=True)
    extra = added(plain, turns[0])
    results = [verdict("the start text is as without the plugin", f"it adds: {extra}" if extra else None)]
    for step, before, after in zip(STEPS, turns, turns[1:], strict=False):
        text = added(before, after)
        codes = re.findall(r"\b(?:EX\d{3}|AR\w{3}):", text)
        is_right = [code[:-1] for code in codes] == list(step.codes) and (bool(codes) or "hook" not in text)
        name = f"{step.name} brings {', '.join(step.codes) or 'nothing'}"
        results.append(verdict(name, None if is_right else f"the request adds: {text}"))
    return all(results)


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=Path, required=True, metavar="NODE_MODULES", help="where the client is")
    parser.add_argument("--exposure", type=Path, required=True, metavar="PROGRAM", help="the program for the hook")
    try:
        return 0 if check(parser.parse_args(argv)) else 1
    except (ProbeError, OSError) as error:
        print(f"plugin.py: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
