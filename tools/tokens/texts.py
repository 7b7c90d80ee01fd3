"""Reads text from folders, and makes up what no folder has."""

import random
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

PROSE = (".md", ".mdc", ".mdx", ".txt")
# Instructions import such files, and tools are described in JSON.
CODE = (".json", ".py", ".rs", ".sh", ".toml", ".ts", ".yaml", ".yml")
# No one folder is to set the vocabulary.
MOST_PROSE_BYTES = 2_000_000
MOST_CODE_BYTES = 150_000
MOST_LISTING_BYTES = 150_000
# A larger file is mostly generated, and would use up its folder's share.
LARGEST_FILE = 60_000
DESCRIPTION = re.compile(r"\A---\n(?:(?!---).*\n)*?description:[ >|-]*(.*(?:\n[ \t]+.*)*)")


@dataclass
class Source:
    """A sample of one folder's text, in an order that is random but the same in each run."""

    prose: list[str]
    code: list[str]
    listings: list[str]


def read_source(folder: Path) -> Source:
    prose = read_files(folder, PROSE)
    listings = (line for text, path in prose.items() if (line := listing(path, text)))
    return Source(
        take(prose, MOST_PROSE_BYTES),
        take(read_files(folder, CODE), MOST_CODE_BYTES),
        take(dict.fromkeys(listings), MOST_LISTING_BYTES),
    )


def read_files(folder: Path, suffixes: tuple[str, ...]) -> dict[str, Path]:
    """Keyed by text, so that copies count once."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix in suffixes and path.is_file())
    random.Random(0).shuffle(paths)
    return {path.read_text("utf-8", "replace"): path for path in paths if 0 < path.stat().st_size <= LARGEST_FILE}


def take(texts: Iterable[str], size: int) -> list[str]:
    taken = []
    for text in texts:
        if size <= 0:
            break
        taken.append(text)
        size -= len(text.encode())
    return taken


def listing(path: Path, text: str) -> str | None:
    """The line with which a skill or agent is offered to the model. Close is enough, so this parses no YAML."""
    match = DESCRIPTION.match(text)
    name = path.parent.name if path.stem == "SKILL" else path.stem
    return match and name + ": " + " ".join(match[1].split()).strip("\"'")


def with_crlf(text: str) -> str:
    return text.replace("\n", "\r\n")


def rare_characters() -> Iterator[str]:
    """Made-up text, so that scripts, symbols and long runs which no folder has still get a cost."""
    chance = random.Random(0)
    for start in range(0x80, 0x20040, 64):
        block = [chr(code) for code in range(start, start + 64) if not 0xD800 <= code < 0xE000]
        block = [character for character in block if unicodedata.category(character) != "Cn"] or block
        if block:
            yield " ".join("".join(chance.choices(block, k=chance.randint(1, 6))) for _ in range(10))
        if start < 0x3040 or 0x1F000 <= start < 0x1FB00:
            symbols = [character for character in block if unicodedata.category(character)[0] in "PS"]
            yield " a ".join(["a", *symbols, "a"])
            yield "\n- ".join(["a", *(f"{symbol} a" for symbol in symbols)])
    yield from emoji(chance)
    for unit in [*map(chr, range(0x20, 0x7F)), *"\t\n─━═█░\ufffd", "\r\n"]:
        for length in (*range(2, 64, 5), *[64] * 4):
            yield f"1\n{unit * length}\n1" if unit.isalpha() else f"a{unit * length}a"


def emoji(chance: random.Random) -> Iterator[str]:
    """Repeated, joined, with a skin tone, and as flags."""
    for _ in range(500):
        first, second = (chr(chance.randrange(0x1F300, 0x1FA00)) for _ in range(2))
        tone = chr(chance.randrange(0x1F3FB, 0x1F400))
        flag = "".join(chr(chance.randrange(0x1F1E6, 0x1F200)) for _ in range(2))
        yield " a ".join(["a", first * chance.randint(2, 8), f"{first}\u200d{second}", second + tone, flag, "a"])
