"""The estimator as src/tokens/estimate.rs and its submodules compute it, over many pieces at once.

Change both sides together: a Rust test compares them on the samples.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Keys = NDArray[np.uint64]
Integers = NDArray[np.int64]

TABLES = Path(__file__).resolve().parents[2] / "src/tokens/estimate"

GAP, LETTER, WIDE = range(3)
LONGEST_PIECE = 64
LETTERS = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u1fff"
WIDES = "\u3040-\ud7ff"
REPEAT = f"{{1,{LONGEST_PIECE}}}"
PIECE = re.compile(f"([^{LETTERS}{WIDES}]{REPEAT})|([{LETTERS}]{REPEAT})|([{WIDES}]{REPEAT})")
DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
RARE_PLANES = re.compile("[\U00020000-\U0010ffff]")

BUCKETS = 24_576
WAYS = 2
WEIGHTS = 65_536
LONGEST_KNOWN = 32
UNITS_PER_TOKEN = 64
COST_BITS = 6
COST_STEP = 8
LEAST_COST = -UNITS_PER_TOKEN
MARKS = 1023

MULTIPLIER = np.uint64(0x9E37_79B9_7F4A_7C15)
EDGE = 0xD800
SHAPE_TAG, BLOCK_TAG, RUN_TAG = (np.uint64(tag << 48) for tag in (0xDC00, 0xDC01, 0xDC02))
LONG_RUN = 3
LAST_POSITION = 16
LONGEST_TOKEN = 128


class Piece(NamedTuple):
    """A run of one kind of character. Of its neighbours it keeps what bears on its cost."""

    text: str
    kind: int
    surroundings: int

    @property
    def context(self) -> int:
        return self.kind * 9 + self.surroundings

    def folded(self) -> "Piece":
        if self.kind != GAP:
            return self
        return Piece(RARE_PLANES.sub("\U00020000", self.text.translate(DIGITS_AS_ZERO)), GAP, self.surroundings)


def split(text: str) -> Iterator[tuple[str, Piece, str]]:
    """Each piece that has a cost. A gap comes with the words before and after it, where there are any."""
    runs = [("", GAP), *((match[0], (match.lastindex or 1) - 1) for match in PIECE.finditer(text)), ("", GAP)]
    for (left, before), (run, kind), (right, after) in zip(runs, runs[1:], runs[2:], strict=False):
        if kind != GAP:
            yield "", Piece(run, kind, int(left.endswith(" "))), ""
        elif not (run == " " and before == after == LETTER):
            yield left if before else "", Piece(run, kind, before * 3 + after), right if after else ""


@dataclass
class Table:
    """The fitted figures of one family."""

    known: NDArray[np.uint16]
    weights: NDArray[np.int8]

    @staticmethod
    def from_bytes(data: bytes) -> "Table":
        known = np.frombuffer(data[:-WEIGHTS], "<u2").astype(np.uint16).reshape(BUCKETS, WAYS)
        return Table(known, np.frombuffer(data[-WEIGHTS:], np.int8))

    def to_bytes(self) -> bytes:
        return self.known.astype("<u2").tobytes() + self.weights.tobytes()

    def costs(self, pieces: Sequence[Piece]) -> Integers:
        least = sizes(pieces) * UNITS_PER_TOKEN // LONGEST_TOKEN
        costs: Integers = np.maximum(features(pieces) @ self.weights.astype(np.int64), least)
        buckets, marks = addresses(pieces)
        for way in reversed(range(WAYS)):
            entries = self.known[buckets, way].astype(np.int64)
            stored = entries % (1 << COST_BITS) * COST_STEP + LEAST_COST
            costs = np.where(can_be_known(pieces) & (entries >> COST_BITS == marks), stored, costs)
        return costs

    def count(self, texts: Sequence[str]) -> list[int]:
        places: dict[Piece, int] = {}
        rows = [[places.setdefault(piece.folded(), len(places)) for _, piece, _ in split(text)] for text in texts]
        costs = self.costs(list(places))
        rounded = ((int(costs[row].sum()) + UNITS_PER_TOKEN // 2) // UNITS_PER_TOKEN for row in rows)
        return [max(tokens, 1) if text else 0 for text, tokens in zip(texts, rounded, strict=True)]


def can_be_known(pieces: Sequence[Piece]) -> NDArray[np.bool_]:
    return sizes(pieces) <= LONGEST_KNOWN


def sizes(pieces: Sequence[Piece]) -> Integers:
    return np.array([len(piece.text.encode()) for piece in pieces], np.int64)


def addresses(pieces: Sequence[Piece]) -> tuple[Integers, Integers]:
    """Each piece's bucket among the known pieces, and the mark that tells it from others there."""
    hashes = np.zeros(len(pieces), np.uint64)
    for _, rows, characters in columns(pieces):
        hashes[rows] = (hashes[rows] + characters) * MULTIPLIER
    hashes = mix(hashes + np.array([piece.context for piece in pieces], np.uint64))
    return slot(hashes, BUCKETS), (((hashes >> 16 & 0xFFFF) * MARKS >> 16) + 1).astype(np.int64)


def features(pieces: Sequence[Piece]) -> csr_array:
    """How often each piece uses each weight."""
    found = [(rows.astype(np.int32), slot(mix(keys), WEIGHTS).astype(np.int32)) for rows, keys in feature_keys(pieces)]
    rows, slots = (np.concatenate(part) for part in zip(*found, strict=True))
    return csr_array((np.ones(len(rows), np.int16), (rows, slots)), shape=(len(pieces), WEIGHTS))


def feature_keys(pieces: Sequence[Piece]) -> Iterator[tuple[Integers, Keys]]:
    edges = np.array([EDGE + piece.context for piece in pieces], np.uint64)
    orders = np.array([2 if piece.kind == WIDE else 4 for piece in pieces])
    windows, shapes, runs = edges.copy(), np.zeros_like(edges), np.zeros_like(edges)

    def grams(rows: Integers) -> Iterator[tuple[Integers, Keys]]:
        for order in range(1, 5):
            wanted = rows[orders[rows] >= order]
            yield wanted, windows[wanted] & np.uint64((1 << 16 * order) - 1)

    for position, rows, characters in columns(pieces):
        symbols = characters & 0xFFFF
        runs[rows] = np.where(windows[rows] & 0xFFFF == symbols, runs[rows] + 1, 0)
        windows[rows] = windows[rows] << 16 | symbols
        shapes[rows] = (shapes[rows] << 4 | shape(characters)) & 0xFFF
        in_run = (runs[rows] >= LONG_RUN) & ((characters < 128) | (characters >= 0x2500) & (characters < 0x25A0))
        yield rows[in_run], RUN_TAG | characters[in_run] << np.uint64(8) | runs[rows[in_run]]
        rows, characters = rows[~in_run], characters[~in_run]
        yield from grams(rows)
        yield rows, SHAPE_TAG | shapes[rows] << np.uint64(8) | np.uint64(min(position, LAST_POSITION))
        yield rows[characters > 127], BLOCK_TAG | characters[characters > 127] >> np.uint64(6)
    windows = windows << np.uint64(16) | edges
    yield from grams(np.arange(len(pieces)))


def shape(characters: Keys) -> Keys:
    ranges = ["az", "AZ", "00", "  ", "\n\n", "\0\x7f", "\x80\u07ff", "\u0800\uffff", "\U00010000\U0010ffff"]
    tests = [(characters >= ord(span[0])) & (characters <= ord(span[1])) for span in ranges]
    return np.select(tests, range(1, len(ranges) + 1)).astype(np.uint64)


def columns(pieces: Sequence[Piece]) -> Iterator[tuple[int, Integers, Keys]]:
    """For each position: the pieces that reach it, and their characters there."""
    characters = np.frombuffer("".join(piece.text for piece in pieces).encode("utf-32-le"), "<u4").astype(np.uint64)
    lengths = np.array([len(piece.text) for piece in pieces])
    starts = np.cumsum(lengths) - lengths
    for position in range(LONGEST_PIECE):
        rows = np.flatnonzero(lengths > position)
        yield position, rows, characters[starts[rows] + position]


def mix(keys: Keys) -> Keys:
    return (keys ^ keys >> np.uint64(29)) * MULTIPLIER


def slot(hashes: Keys, size: int) -> Integers:
    return ((hashes >> 32) * size >> 32).astype(np.int64)
