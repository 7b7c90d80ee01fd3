"""Codex."""

from __future__ import annotations

from pathlib import Path

from . import API_KEY, CLIENT, PROMPT, REPO, Json, Launch, Session, installed, read_home, typed_events, write_home

PACKAGE = "@openai/codex"
CAN_READ = False


def mounts(clients: Path) -> dict[str, Path]:
    return {CLIENT: installed(clients, f"{PACKAGE}-linux-*/vendor/*/bin/codex")}


def needs_warm_up(repo: Path) -> bool:
    return False


def prepare(session: Session, url: str) -> Launch:
    settings = {
        "model_provider": '"mock"',
        "check_for_update_on_startup": "false",
        "analytics.enabled": "false",
        "feedback.enabled": "false",
        "features.plugins": "false",  # Otherwise it tries to fetch a plugin catalogue.
        "model_providers.mock": f'{{ name = "mock", base_url = "{url}/v1", env_key = "MOCK_API_KEY" }}',
    }
    trust = f'[projects."{REPO}"]\ntrust_level = "trusted"\n' if session.trusted else ""
    ours = "".join(f"{key} = {value}\n" for key, value in settings.items())
    write_home(".codex/config.toml", f"{ours}{read_home('.codex/config.toml')}\n{trust}")
    model = ["--model", session.model] if session.model else []
    return Launch([CLIENT, "exec", "--skip-git-repo-check", PROMPT, *model], {"MOCK_API_KEY": API_KEY})


def is_turn(endpoint: str, request: Json) -> bool:
    return endpoint == "/v1/responses"


def answer(endpoint: str, read: str | None) -> str | None:
    if endpoint != "/v1/responses":
        return None
    return typed_events(
        [{"type": f"response.{step}", "response": {"id": "resp_1"}} for step in ("created", "completed")]
    )
