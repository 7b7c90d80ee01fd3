"""Runs a client inside bubblewrap, against a mock API. `record` is the host's side; as a script, this is the inside."""

from __future__ import annotations

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harnesses import HOME, REPO, Harness, Json, Launch, ProbeError, Session, claude, codex, copilot, gemini, opencode

HARNESSES: dict[str, Harness] = {
    "claude": claude,
    "codex": codex,
    "copilot": copilot,
    "gemini": gemini,
    "opencode": opencode,
}

PROBE = "/opt/probe"


def sandbox_command(mounts: dict[str, Path], repo: Path, home: Path) -> list[str]:
    """The bubblewrap command line, up to the program that runs inside."""
    command = ["bwrap", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--clearenv"]
    command += ["--die-with-parent", "--new-session"]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for name in ("/usr/bin", "/usr/lib", "/usr/lib64", "/bin", "/lib", "/lib64"):
        command += ["--ro-bind-try", name, name]
    for inside, outside in {**mounts, PROBE: Path(__file__).resolve().parent}.items():
        command += ["--ro-bind", str(outside), inside]
    return command + ["--bind", str(repo), REPO, "--bind", str(home), HOME, "--chdir", REPO]


def record(clients: Path, repo: Path, home: Path, session: Session) -> list[Json]:
    """Run one session. Its requests for a model turn are the start, then one after each read."""
    command = sandbox_command(HARNESSES[session.harness].mounts(clients), repo, home)
    command += ["/usr/bin/python3", f"{PROBE}/sandbox.py", json.dumps(asdict(session))]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=session.timeout + 15, check=False)
    except subprocess.TimeoutExpired as error:
        raise ProbeError("the sandbox timed out") from error
    if done.returncode != 0:
        raise ProbeError(f"the sandbox failed: {done.stderr.strip()}")
    result = json.loads(done.stdout)
    turns: list[Json] = result["turns"]
    if not turns:
        raise ProbeError(f"the client sent no request: {result['log'].strip()}")
    # Otherwise `not_after_reading` would hold because nothing was read.
    if len(turns) <= len(session.reads):
        raise ProbeError(f"the client stopped at reading {session.reads[len(turns) - 1]}: {result['log'].strip()}")
    return turns


def start_mock(answer: Callable[[str, Json], str | None]) -> str:
    """Serve a mock API on loopback, and give its URL. `answer` makes the event stream for an endpoint and a request."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", "0"))) or "{}")
            events = answer(self.path.partition("?")[0], request)
            if events is None:
                self.send_error(404)
                return
            body = events.encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self) -> None:
            self.send_error(404)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def run_client(launch: Launch, session: Session) -> str:
    """Inside the sandbox: run the client to its end, and give its output."""
    try:
        return subprocess.run(
            launch.command,
            cwd=Path(REPO, session.cwd),
            env={"HOME": HOME, "PATH": "/usr/bin", "LANG": "C.UTF-8", **launch.env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=session.timeout,
            check=False,
        ).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired:
        return f"no exit within {session.timeout} s"


def run_inside(session: Session) -> None:
    """Run the client against the mock and print its requests and its output, as JSON."""
    harness = HARNESSES[session.harness]
    turns: list[Json] = []

    def answer(endpoint: str, request: Json) -> str | None:
        read = None
        if harness.is_turn(endpoint, request):
            read = session.reads[len(turns)] if len(turns) < len(session.reads) else None
            turns.append(request)
        return harness.answer(endpoint, read)

    log = run_client(harness.prepare(session, start_mock(answer)), session)
    json.dump({"turns": turns, "log": log}, sys.stdout)


if __name__ == "__main__":
    run_inside(Session(**json.loads(sys.argv[1])))
