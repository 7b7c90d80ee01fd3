"""OpenCode. It talks to the mock through its Anthropic provider, and asks for no trust."""

from __future__ import annotations

import json
from pathlib import Path

from . import API_KEY, CLIENT, PROMPT, Json, Launch, Session, installed, messages_answer

PACKAGE = "opencode-ai"
CAN_READ = True
DEFAULT_MODEL = "claude-sonnet-4-5"


def mounts(clients: Path) -> dict[str, Path]:
    return {CLIENT: installed(clients, "opencode-linux-*/bin/opencode")}


def needs_warm_up(repo: Path) -> bool:
    return False


def prepare(session: Session, url: str) -> Launch:
    model = session.model or DEFAULT_MODEL
    provider = {"options": {"baseURL": f"{url}/v1", "apiKey": API_KEY}, "models": {model: {}}}
    settings = {
        "enabled_providers": ["anthropic"],
        "provider": {"anthropic": provider},
        "share": "disabled",
        "snapshot": False,
    }
    env = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",  # Otherwise it tries to install its plugin library into each settings folder.
    }
    return Launch([CLIENT, "run", "--title", "probe", "--model", f"anthropic/{model}", PROMPT], env)


def is_turn(endpoint: str, request: Json) -> bool:
    return endpoint == "/v1/messages"  # With --title there is no request for a title.


def answer(endpoint: str, read: str | None) -> str | None:
    return messages_answer("read", "filePath", read) if endpoint == "/v1/messages" else None
