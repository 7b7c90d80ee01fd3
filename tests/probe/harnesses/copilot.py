"""GitHub Copilot CLI. It takes the mock for a provider with OpenAI's Chat Completions API."""

from __future__ import annotations

import json
import subprocess
import uuid
from pathlib import Path

from . import API_KEY, CLIENT, HOME, PROMPT, REPO, Json, Launch, Session, installed, write_home

PACKAGE = "@github/copilot"
CAN_READ = True
DEFAULT_MODEL = "claude-sonnet-4.5"


def mounts(clients: Path) -> dict[str, Path]:
    return {CLIENT: installed(clients, f"{PACKAGE}-linux-*/copilot")}


def made_up_root() -> str:
    """A certificate that signs nothing. The client will not start with an empty trust store, even for plain HTTP."""
    file = f"{HOME}/root.pem"
    command = ["/usr/bin/openssl", "req", "-x509", "-config", "/dev/null", "-subj", "/CN=probe", "-out", file]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "/dev/null"]
    subprocess.run(command, capture_output=True, check=True)
    return file


def needs_warm_up(repo: Path) -> bool:
    return False


def prepare(session: Session, url: str) -> Launch:
    write_home(".copilot/config.json", json.dumps({"trustedFolders": [REPO] if session.trusted else []}))
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": API_KEY,
        "COPILOT_MODEL": session.model or DEFAULT_MODEL,
        "SSL_CERT_FILE": made_up_root(),
    }
    # Without the flag, a read above the start folder waits for a yes.
    return Launch([CLIENT, "-p", PROMPT, "--allow-all-paths"], env)


def is_turn(endpoint: str, request: Json) -> bool:
    return endpoint == "/v1/chat/completions" and bool(request.get("tools"))


def answer(endpoint: str, read: str | None) -> str | None:
    if endpoint != "/v1/chat/completions":
        return None
    delta: Json = {"role": "assistant", "content": "ok"}
    if read is not None:
        function = {"name": "view", "arguments": json.dumps({"path": f"{REPO}/{read}"})}
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    end = "tool_calls" if read else "stop"
    choices = [{"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": end}]
    chunks = [json.dumps({"id": "chat_1", "object": "chat.completion.chunk", "choices": [c]}) for c in choices]
    return "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])
