"""One module for each real client that the probe can run. Each module is a `Harness`."""

from __future__ import annotations

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

Json = dict[str, Any]

# Paths inside the sandbox.
REPO = "/repo"
HOME = "/home/probe"
CLIENT = "/opt/client"

API_KEY = "made-up-key"
PROMPT = "Say ok."


class ProbeError(Exception):
    """The probe could not get an answer from the client."""


@dataclass(frozen=True)
class Session:
    """How the client is started."""

    harness: str
    cwd: str
    model: str | None
    reads: Sequence[str]
    trusted: bool
    timeout: int


@dataclass(frozen=True)
class Launch:
    """The client's command line, and what it adds to an empty environment."""

    command: list[str]
    env: dict[str, str]


class Harness(Protocol):
    PACKAGE: str
    """The client's npm package."""

    CAN_READ: bool
    """Whether the client has a tool that reads a file."""

    def mounts(self, clients: Path) -> dict[str, Path]:
        """What the sandbox needs of the host, by its path inside."""

    def needs_warm_up(self, repo: Path) -> bool:
        """Whether the first session in this repository differs from later ones."""

    def prepare(self, session: Session, url: str) -> Launch:
        """Inside the sandbox: point the client at the mock API."""

    def is_turn(self, endpoint: str, request: Json) -> bool:
        """Whether a request asks for a model turn, and is no side request."""

    def answer(self, endpoint: str, read: str | None) -> str | None:
        """The mock's event stream: a call that reads the file `read`, or the turn's end. None if it has no answer."""


def installed(clients: Path, pattern: str) -> Path:
    """The first match of a pattern below a node_modules folder."""
    found = sorted(clients.glob(pattern))
    if not found:
        raise ProbeError(f"no {pattern} below {clients}")
    return found[0].resolve()


def read_home(name: str) -> str:
    """What the case has put there, if anything."""
    file = Path(HOME, name)
    return file.read_text() if file.exists() else ""


def write_home(name: str, text: str) -> None:
    file = Path(HOME, name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def typed_events(events: Sequence[Json]) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def messages_answer(tool: str, parameter: str, read: str | None) -> str:
    """An answer of Anthropic's Messages API. Clients differ in the names of their read tool and of its parameter."""
    return messages_call(None if read is None else {"name": tool, "input": {parameter: f"{REPO}/{read}"}})


def messages_call(call: Json | None) -> str:
    """The same for a call of any tool, given as `name` and `input`. With none, the turn ends."""
    unique = uuid.uuid4().hex
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": "ok"}
    if call is not None:
        block = {"type": "tool_use", "id": f"toolu_{unique}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{unique}", "type": "message", "role": "assistant", "model": "mock"}
    return typed_events(
        [
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]
    )
