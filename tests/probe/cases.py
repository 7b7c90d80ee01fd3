"""Reads a case, writes its repository and checks its expectations of the text. The format: ../cases/README.md."""

from __future__ import annotations

import subprocess
import tomllib
from collections.abc import Sequence
from pathlib import Path

from harnesses import Json, ProbeError

CASES = Path(__file__).resolve().parent.parent / "cases"
MEASURED_FOLDERS = ("observed", "reports", "outside", "copilot", "gemini", "opencode", "user")
TEXT_KEYS = ("in_start_text", "not_in_start_text", "times_in_start_text", "after_reading", "not_after_reading")


def select(paths: Sequence[Path]) -> list[Path]:
    """The case files that `paths` name. A folder stands for its cases, and no path for the measured folders."""
    cases: list[Path] = []
    for path in paths or [CASES / folder for folder in MEASURED_FOLDERS]:
        found = sorted(path.glob("*.toml")) if path.is_dir() else [path]
        if not found or not path.exists():
            raise ProbeError(f"no case at {path}")
        cases += found
    return cases


def load(path: Path) -> Json:
    try:
        return tomllib.loads(path.read_bytes().decode())
    except (OSError, ValueError) as error:
        raise ProbeError(f"cannot read {path}: {error}") from error


def place(root: Path, name: str) -> Path:
    path = root / name
    if not path.resolve().is_relative_to(root.resolve()):
        raise ProbeError(f"path leaves its folder: {name}")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_home(case: Json, home: Path) -> None:
    home.mkdir()
    for name, text in case.get("home", {}).items():
        place(home, name).write_bytes(text.encode())


def write_repository(case: Json, root: Path) -> None:
    """Write a case's files, repeats and symlinks below `root`."""
    # An empty .git is not enough: some clients ask Git where the root is.
    subprocess.run(["git", "init", "--quiet", "--template=", "--initial-branch=main", str(root)], check=True)
    for name, text in case.get("files", {}).items():
        place(root, name).write_bytes(text.encode())
    for name, repeat in case.get("repeat", {}).items():
        with place(root, name).open("ab") as file:
            file.write(repeat["text"].encode() * repeat["times"])
    for name, target in case.get("symlinks", {}).items():
        place(root, name).symlink_to(target)


def expects_text(case: Json) -> bool:
    return any(case.get("expect", {}).get(key) for key in TEXT_KEYS)


def mismatches(expect: Json, start: str, read: str) -> list[str]:
    """How the text at the start, and the text that reading adds, depart from a case's expectations."""
    found = [f"the start text lacks {part!r}" for part in expect.get("in_start_text", []) if part not in start]
    found += [f"the start text has {part!r}" for part in expect.get("not_in_start_text", []) if part in start]
    for part, times in expect.get("times_in_start_text", {}).items():
        if start.count(part) != times:
            found.append(f"the start text has {part!r} {start.count(part)} times, not {times}")
    found += [f"reading does not bring {part!r}" for part in expect.get("after_reading", []) if part not in read]
    found += [f"reading brings {part!r}" for part in expect.get("not_after_reading", []) if part in read]
    return found
