"""Gemini CLI. It needs Node.js 20 or later on PATH."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from pathlib import Path

from . import API_KEY, CLIENT, PROMPT, REPO, Json, Launch, ProbeError, Session, installed, read_home, write_home

PACKAGE = "@google/gemini-cli"
CAN_READ = True
NODE = "/opt/node"
DEFAULT_MODEL = "gemini-3.1-pro-preview"  # With none named, the client first asks a model which model to use.
SETTINGS: Json = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "tools": {"useRipgrep": False},
}


def mounts(clients: Path) -> dict[str, Path]:
    node = shutil.which("node")
    if node is None:
        raise ProbeError("node is not installed")
    return {NODE: Path(node).resolve(), CLIENT: installed(clients, PACKAGE)}


def approvals(start: Path) -> dict[str, str]:
    """Each project agent's name and hash. The client lists one only after the user has approved that very text."""
    texts = [file.read_bytes() for file in sorted(start.glob(".gemini/agents/*.md")) if file.is_file()]
    named = [(re.search(rb"""^name:\s*["']?([\w-]+)""", text, re.MULTILINE), text) for text in texts]
    return {name[1].decode(): hashlib.sha256(text).hexdigest() for name, text in named if name}


def needs_warm_up(repo: Path) -> bool:
    return False


def prepare(session: Session, url: str) -> Launch:
    own = json.loads(read_home(".gemini/settings.json") or "{}")
    write_home(".gemini/settings.json", json.dumps(SETTINGS | own))
    if session.trusted:
        start = Path(REPO, session.cwd)
        write_home(".gemini/trustedFolders.json", json.dumps({REPO: "TRUST_FOLDER"}))
        write_home(".gemini/acknowledgments/agents.json", json.dumps({str(start): approvals(start)}))
    env = {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": API_KEY,
        "GEMINI_CLI_NO_RELAUNCH": "1",
    }
    model = session.model or DEFAULT_MODEL
    return Launch([NODE, f"{CLIENT}/bundle/gemini.js", "--prompt", PROMPT, "--model", model], env)


def is_turn(endpoint: str, request: Json) -> bool:
    return endpoint.endswith(":streamGenerateContent")


def answer(endpoint: str, read: str | None) -> str | None:
    if not endpoint.endswith(":streamGenerateContent"):
        return None
    part: Json = {"text": "ok"}
    if read is not None:
        part = {"functionCall": {"name": "read_file", "args": {"file_path": f"{REPO}/{read}"}}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"
