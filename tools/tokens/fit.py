"""Fits the token estimate to the reference tokenizers, and writes the tables that the program embeds.

Each folder is one source, such as a repository. Keep some back for measure.py.
"""

import argparse
import json
import math
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, vstack
from scipy.sparse.linalg import lsqr

import model
from model import GAP, TABLES, Piece, Table
from reference import Count, counters
from texts import Source, rare_characters, read_source, with_crlf

Floats = NDArray[np.float64]
# A gap as it stood in the text, with the words before and after it.
Example = tuple[str, Piece, str]

CRLF_SHARE = 0.08
# A listing is short, so one wrong word matters more there.
LISTING_REPEATS = 3
NEIGHBOUR_LENGTH = 12
# The references are slow, so they price only a sample of each gap's occurrences.
SURE_EXAMPLES = 64
EXAMPLE_POWER = 0.7
# Below 1, a piece that many sources use outweighs one that a single source repeats.
REPEAT_POWER = 0.6
RIDGE = 8.0
ITERATIONS = 120
# A known piece is also faster to count, so a common one is worth a place even if the weights get it right.
WORTH_OF_SPEED = 0.02


@dataclass
class Training:
    pieces: list[Piece]
    frequencies: Floats
    examples: dict[Piece, list[Example]]
    features: csr_array


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="their Markdown, text and some of their code is read")
    parser.add_argument("--o200k", type=Path, metavar="FILE", help="o200k_base.tiktoken; by default it is downloaded")
    arguments = parser.parse_args()

    references = counters(arguments.o200k)
    sources = (training_texts(read_source(folder)) for folder in sorted(arguments.folders))
    training = pool(chain(sources, [rare_characters()]))
    tables = {family: fit_table(training, label(training, count)) for family, count in references.items()}
    for family, table in tables.items():
        (TABLES / f"{family}.bin").write_bytes(table.to_bytes())
    update_samples(tables, references)


def training_texts(source: Source) -> Iterator[str]:
    chance = random.Random(0)
    for text in source.prose + source.code:
        yield with_crlf(text) if chance.random() < CRLF_SHARE else text
    yield from source.listings * LISTING_REPEATS


def pool(sources: Iterable[Iterable[str]]) -> Training:
    chance = random.Random(0)
    frequencies: defaultdict[Piece, float] = defaultdict(float)
    examples: defaultdict[Piece, list[Example]] = defaultdict(list)
    for texts in sources:
        counts: Counter[Piece] = Counter()
        for left, piece, right in chain.from_iterable(map(model.split, texts)):
            key = piece.folded()
            counts[key] += 1
            # The chance falls as a gap repeats, so its examples come from all sources and many files.
            if piece.kind == GAP and chance.random() * counts[key] < SURE_EXAMPLES:
                examples[key].append((left[-NEIGHBOUR_LENGTH:], piece, right[:NEIGHBOUR_LENGTH]))
        for piece, count in counts.items():
            frequencies[piece] += count**REPEAT_POWER
    for piece, found in examples.items():
        examples[piece] = chance.sample(found, int(len(found) ** EXAMPLE_POWER))
    pieces = list(frequencies)
    return Training(pieces, np.array(list(frequencies.values())), examples, model.features(pieces).astype(np.float64))


def label(training: Training, count: Count) -> Floats:
    """The tokens that each piece adds to a text."""

    def word(text: str, spaced: bool) -> int:
        # No token joins a digit to a letter, or reaches past a letter into the next word.
        return count(f"a {text}") - count("a") if spaced else count(f"1{text}") - count("1")

    def gap(left: str, piece: Piece, right: str) -> int:
        return count(left + piece.text + right) - count(left) - (word(right, piece.text[-1] == " ") if right else 0)

    def cost(piece: Piece) -> float:
        if piece.kind != GAP:
            return word(piece.text, bool(piece.surroundings))
        return statistics.fmean(gap(*example) for example in training.examples[piece])

    return np.array([cost(piece) for piece in training.pieces])


def fit_table(training: Training, costs: Floats) -> Table:
    # A first fit shows which pieces the weights get wrong. Those become known, and the second fit is for the rest.
    errors = training.features @ regress(training.features, costs, np.minimum(training.frequencies, 1)) - costs
    known, placed = place(training.pieces, costs, training.frequencies * (errors**2 + WORTH_OF_SPEED))
    importance = np.where(placed, 1, training.frequencies)
    weights = np.rint(regress(training.features, costs, importance) * model.UNITS_PER_TOKEN)
    return Table(known, weights.clip(-128, 127).astype(np.int8))


def regress(features: csr_array, costs: Floats, importance: Floats) -> Floats:
    """Ridge regression. Scaling the columns makes it converge in few steps."""
    # Long pieces have large errors, which must not drown those of the short ones.
    rows = np.sqrt(importance / np.maximum(costs / 3, 1))
    weighted = diags_array(rows) @ features
    columns = 1 / np.sqrt(weighted.power(2).sum(axis=0) + RIDGE)
    system = vstack([weighted @ diags_array(columns), diags_array(columns * math.sqrt(RIDGE))], format="csr")
    wanted = np.concatenate([costs * rows, np.zeros(len(columns))])
    weights: Floats = lsqr(system, wanted, iter_lim=ITERATIONS)[0] * columns
    return weights


def place(pieces: Sequence[Piece], costs: Floats, worth: Floats) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
    """Gives each bucket's places to the pieces that are worth most, and tells which got one."""
    steps = np.rint((costs * model.UNITS_PER_TOKEN - model.LEAST_COST) / model.COST_STEP).astype(np.int64)
    fits = model.can_be_known(pieces) & (steps >= 0) & (steps < 1 << model.COST_BITS)
    buckets, marks = model.addresses(pieces)
    entries: list[dict[int, int]] = [{} for _ in range(model.BUCKETS)]
    placed = np.zeros(len(pieces), np.bool_)
    for index in np.argsort(-worth, kind="stable"):
        bucket = entries[buckets[index]]
        if fits[index] and len(bucket) < model.WAYS and marks[index] not in bucket:
            bucket[marks[index]] = marks[index] << model.COST_BITS | steps[index]
            placed[index] = True
    return np.array([[*bucket.values(), *[0] * (model.WAYS - len(bucket))] for bucket in entries], np.uint16), placed


def update_samples(tables: dict[str, Table], references: dict[str, Count]) -> None:
    """The Rust tests expect exactly these estimates, and compare them with the references."""
    path = TABLES / "samples.json"
    samples = json.loads(path.read_text("utf-8"))
    for sample in samples:
        sample["reference"] = {family: count(sample["text"]) for family, count in references.items()}
        sample["estimate"] = {family: table.count([sample["text"]])[0] for family, table in tables.items()}
    lines = ",\n".join(json.dumps(sample, ensure_ascii=False) for sample in samples)
    path.write_text(f"[\n{lines}\n]\n", "utf-8")


if __name__ == "__main__":
    main()
