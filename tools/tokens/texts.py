"""Reads the training text and counts its pieces."""

import math
import random
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from model import OTHER, Piece, split

SUFFIXES = (".md", ".mdc", ".mdx", ".txt")
# No one source is to set the vocabulary.
MOST_BYTES_PER_FOLDER = 1_500_000
CRLF_SHARE = 0.06
# A listing is short, so one wrong word matters more there.
LISTING_WEIGHT = 4
NEIGHBOUR_LENGTH = 12
DESCRIPTION = re.compile(r"\A---\n(?:(?!---).*\n)*?description:[ >|-]*(.*(?:\n[ \t]+.*)*)")

# A gap as it stood in the text, with the words before and after it.
Example = tuple[str, Piece, str]


@dataclass
class Source:
    """One folder, which is held out whole or not at all."""

    name: str
    files: list[str]
    listings: list[str]
    counts: Counter[Piece] = field(default_factory=Counter)
    examples: defaultdict[Piece, list[Example]] = field(default_factory=lambda: defaultdict(list))

    def add(self, text: str, weight: int) -> None:
        for left, piece, right in split(text):
            key = piece.folded()
            self.counts[key] += weight
            if piece.kind == OTHER and len(self.examples[key]) < math.sqrt(self.counts[key]):
                self.examples[key].append((left[-NEIGHBOUR_LENGTH:], piece, right[:NEIGHBOUR_LENGTH]))


def read_source(folder: Path, seed: int) -> Source:
    chance = random.Random(f"{seed} {folder.name}")
    paths = sorted(path for path in folder.rglob("*") if path.suffix in SUFFIXES and path.is_file())
    names = {path.read_text("utf-8", "replace"): path.parent.name if path.stem == "SKILL" else path.stem for path in paths}
    texts = [text for text in names if text]
    chance.shuffle(texts)
    source = Source(folder.name, [], [line for text in texts if (line := listing(names[text], text))])
    size = 0
    for text in texts:
        source.files.append(text.replace("\n", "\r\n") if chance.random() < CRLF_SHARE else text)
        source.add(source.files[-1], 1)
        size += len(text.encode())
        if size > MOST_BYTES_PER_FOLDER:
            break
    for line in source.listings:
        source.add(line, LISTING_WEIGHT)
    return source


def listing(name: str, text: str) -> str | None:
    """The line with which a skill or agent is offered to the model. Close is enough, so this parses no YAML."""
    match = DESCRIPTION.match(text)
    return match and name + ": " + " ".join(match[1].split()).strip("\"'")


def rare_characters(seed: int) -> Source:
    """Made-up text, so that scripts and symbols which no folder has still get a cost."""
    chance = random.Random(seed)
    source = Source("rare characters", [], [])
    for start in range(0x80, 0x20400, 64):
        block = [chr(code) for code in range(start, start + 64) if unicodedata.category(chr(code))[0] in "LMNPS"]
        symbols = [character for character in block if unicodedata.category(character)[0] in "PS"]
        if block:
            source.add(" ".join("".join(chance.choices(block, k=chance.randint(1, 6))) for _ in range(10)), 1)
        if start < 0x3040 or 0x1F000 <= start < 0x1FB00:
            source.add(" a ".join(["a", *symbols, "a"]), 1)
    for character in [*map(chr, range(0x20, 0x7F)), *"\t\n─━═█░", "\r\n"]:
        for length in (*range(2, 64, 5), *[64] * 4):
            source.add(f"1\n{character * length}\n1" if character.isalpha() else f"a{character * length}a", 1)
    return source
