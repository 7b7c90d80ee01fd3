"""Turns a client's requests into the text that they put before the model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from harnesses import Json

PROSE_KEYS = ("text", "content", "description", "output")
PARTS = ("system", "systemInstruction", "instructions", "tools", "messages", "input", "contents")


def texts(node: Any) -> Iterator[str]:
    """Every piece of prose in a part of a request, in order; ids, roles and types are left out."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from texts(item)
    elif isinstance(node, dict):
        for key, value in node.items():
            if key in PROSE_KEYS or not isinstance(value, str):
                yield from texts(value)


def context(request: Json) -> str:
    """The text that a request puts before the model: instructions, tools, then messages."""
    return "\n".join(texts([request.get(key) for key in PARTS]))


def added(before: Json, after: Json) -> str:
    """The lines that a later request has and an earlier one lacks."""
    seen = Counter(context(before).splitlines())
    lines = []
    for line in context(after).splitlines():
        seen[line] -= 1
        if seen[line] < 0:
            lines.append(line)
    return "\n".join(lines)
