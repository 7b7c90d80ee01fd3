#!/usr/bin/env python3
"""Compare `exposure mcp --run` with what the real clients send for the protocol's reference servers.

Each client runs in the probe's sandbox with no server, and then with each one. What its request gains is counted
with the same tokenizer as our figure. SERVERS is a node_modules folder with @modelcontextprotocol/server-everything
and server-filesystem. Needs what probe.py needs, and node in /usr/bin.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import cases
from harnesses import Json, Session
from sandbox import HARNESSES, record
from transcript import added

SERVERS = {"everything": [], "filesystem": ["."]}
# Claude Code does not wait for a server, but it does for a hook.
DELAY = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sleep 15"}]}]}}


def declare(repo: Path, names: list[str]) -> None:
    """Give every client these servers."""
    args = {name: [f"node_modules/@modelcontextprotocol/server-{name}/dist/index.js", *SERVERS[name]] for name in names}
    # Headless, Gemini CLI leaves out the tools of a server that it does not trust.
    usual = {"mcpServers": {name: {"command": "node", "args": args[name], "trust": True} for name in names}}
    local = {"mcp": {name: {"type": "local", "command": ["node", *args[name]]} for name in names}}
    tables = (f'[mcp_servers.{name}]\ncommand = "node"\nargs = {args[name]}\nrequired = true\n' for name in names)
    files = {
        ".gitignore": "node_modules\n",
        ".mcp.json": json.dumps(usual),
        ".claude/settings.json": json.dumps(DELAY),
        ".codex/config.toml": "".join(tables),
        ".gemini/settings.json": json.dumps(usual),
        "opencode.json": json.dumps(local),
    }
    for name, text in files.items():
        (repo / name).parent.mkdir(exist_ok=True)
        (repo / name).write_text(text)


def first_request(clients: Path, repo: Path, harness: str) -> Json:
    with tempfile.TemporaryDirectory() as home:
        return record(clients, repo, Path(home), Session(harness, ".", None, [], trusted=True, timeout=150))[0]


def tools(request: Json) -> list[Json]:
    """Each tool's definition, without the wrapper of the model's API."""
    listed = request.get("tools", [])
    return [tool for item in listed for tool in item.get("functionDeclarations", [item.get("function", item)])]


def gain(before: Json, after: Json) -> str:
    """The lines of text, and the definitions as compact JSON, that only the later request has."""
    known = {tool["name"] for tool in tools(before)}
    new = [tool for tool in tools(after) if tool["name"] not in known]
    lines = added({**before, "tools": []}, {**after, "tools": []}).splitlines()
    # These differ in every session.
    lines = [line for line in lines if not line.startswith(("Session folder:", "<current_datetime>"))]
    return "\n".join(lines + [json.dumps(tool, separators=(",", ":"), ensure_ascii=False) for tool in new])


def report(program: Path, root: Path, *words: str) -> Json:
    command = [str(program), *words, "--format=json"]
    answer: Json = json.loads(subprocess.run(command, cwd=root, capture_output=True, check=True).stdout)
    return answer


def count(program: Path, text: str, tokenizer: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "CLAUDE.md").write_text(text)
        return int(report(program, Path(folder), "--tokenizer", tokenizer)["start_tokens"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--clients", type=Path, required=True, metavar="NODE_MODULES")
    parser.add_argument("--servers", type=Path, required=True)
    parser.add_argument("--harness", choices=HARNESSES, action="append", help="only this client")
    parser.add_argument("--show", action="store_true", help="also print what each request gains")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="probe-") as scratch:
        repo = Path(scratch, "repo")
        cases.write_repository({}, repo)
        shutil.copytree(args.servers, repo / "node_modules", symlinks=True)
        for harness in args.harness or HARNESSES:
            declare(repo, [])
            before = first_request(args.clients, repo, harness)
            for name in SERVERS:
                declare(repo, [name])
                text = gain(before, first_request(args.clients, repo, harness))
                ours = report(args.program, repo, "mcp", "--run", "--harness", harness)
                row, real = ours["servers"][0], count(args.program, text, ours["tokenizer"])
                print(f"{harness} {name}: {row['tools']} tools, ours {row['start_tokens']}, sent {real}", flush=True)
                if args.show:
                    print(text)


if __name__ == "__main__":
    main()
