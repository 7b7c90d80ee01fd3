"""Claude Code."""

from __future__ import annotations

import json
from pathlib import Path

from . import API_KEY, CLIENT, HOME, PROMPT, REPO, Json, Launch, Session, installed, messages_answer

PACKAGE = "@anthropic-ai/claude-code"
CAN_READ = True


def mounts(clients: Path) -> dict[str, Path]:
    return {CLIENT: installed(clients, f"{PACKAGE}-linux-*/claude")}


def needs_warm_up(repo: Path) -> bool:
    return any(repo.rglob("marketplace.json"))  # The first session installs plugins, and the second lists them.


def prepare(session: Session, url: str) -> Launch:
    file = Path(HOME, ".claude.json")
    state = json.loads(file.read_text()) if file.exists() else {}
    state["hasCompletedOnboarding"] = True
    state.setdefault("projects", {}).setdefault(REPO, {})["hasTrustDialogAccepted"] = session.trusted
    file.write_text(json.dumps(state))
    model = ["--model", session.model] if session.model else []
    env = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": API_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    return Launch([CLIENT, "-p", PROMPT, *model], env)


def is_turn(endpoint: str, request: Json) -> bool:
    return endpoint == "/v1/messages" and bool(request.get("tools"))  # A request for a title carries no tools.


def answer(endpoint: str, read: str | None) -> str | None:
    return messages_answer("Read", "file_path", read) if endpoint == "/v1/messages" else None
