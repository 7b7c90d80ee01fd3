"""Fits the token estimate to the reference tokenizers, and writes the tables that the program embeds.

Each folder is one source, such as a repository. Some are first held out and the errors on them printed; the tables
are then fitted on all.
"""

import argparse
import json
import math
import random
import statistics
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import model
import numpy as np
from model import OTHER, Piece, Table
from numpy.typing import NDArray
from reference import Count, counters
from scipy.sparse import csr_array, diags_array, vstack
from scipy.sparse.linalg import lsqr
from texts import Example, Source, rare_characters, read_source

Floats = NDArray[np.float64]

OUTPUT = Path(__file__).resolve().parents[2] / "src/tokens/estimate"
# Below 1, a piece that many sources use outweighs one that a single source repeats.
REPEAT_POWER = 0.6
RIDGE = 8.0
ITERATIONS = 120
# A known piece is also faster to count, so a common one is worth a place even if the weights get it right.
WORTH_OF_SPEED = 0.02
# In shorter texts, one token is a large share.
LEAST_TOKENS = {"files": 150, "listings": 20}
MOST_CHECKED_PER_SOURCE = 60


@dataclass
class Training:
    pieces: list[Piece]
    frequencies: Floats
    examples: dict[Piece, list[Example]]
    features: csr_array


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="their Markdown and .txt files are read")
    parser.add_argument("--o200k", type=Path, metavar="FILE", help="o200k_base.tiktoken; by default it is downloaded")
    parser.add_argument("--hold-out", type=float, default=0.25, metavar="SHARE", help="of the folders")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    references = counters(arguments.o200k)
    sources = [read_source(folder, arguments.seed) for folder in sorted(arguments.folders)]
    random.Random(arguments.seed).shuffle(sources)
    held = int(len(sources) * arguments.hold_out)
    sources.append(rare_characters(arguments.seed))
    if held:
        print("Held out:", *sorted(source.name for source in sources[:held]))
        for family, table in fit(sources[held:], references).items():
            report(family, table, references[family], sources[:held])

    tables = fit(sources, references)
    for family, table in tables.items():
        (OUTPUT / f"{family}.bin").write_bytes(table.to_bytes())
    update_samples(tables, references)


def fit(sources: Sequence[Source], references: dict[str, Count]) -> dict[str, Table]:
    training = pool(sources)
    return {family: fit_table(training, label(training, count)) for family, count in references.items()}


def pool(sources: Sequence[Source]) -> Training:
    frequencies: defaultdict[Piece, float] = defaultdict(float)
    examples: defaultdict[Piece, list[Example]] = defaultdict(list)
    for source in sources:
        for piece, count in source.counts.items():
            frequencies[piece] += count**REPEAT_POWER
        for piece, found in source.examples.items():
            examples[piece] += found
    for found in examples.values():
        # The references are slow. Choosing by hash lets the second fit reuse the counts of the first.
        found.sort(key=lambda example: zlib.crc32(f"{example[0]}{example[1].text}{example[2]}".encode()))
        del found[int(len(found) ** 0.8) :]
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
        if piece.kind != OTHER:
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


def report(family: str, table: Table, count: Count, sources: Sequence[Source]) -> None:
    files = [text for source in sources for text in source.files[:MOST_CHECKED_PER_SOURCE]]
    listings = [text for source in sources for text in source.listings[:MOST_CHECKED_PER_SOURCE]]
    for kind, texts in (("files", files), ("listings", listings)):
        pairs = zip(table.count(texts), map(count, texts), strict=True) if texts else ()
        errors = [abs(got / wanted - 1) for got, wanted in pairs if wanted >= LEAST_TOKENS[kind]]
        if errors:
            median, high = np.percentile(errors, [50, 95])
            print(f"{family:<10}{kind:<10}{len(errors):>6}   median {median:5.1%}   95th percentile {high:5.1%}")


def update_samples(tables: dict[str, Table], references: dict[str, Count]) -> None:
    """The Rust tests expect exactly these estimates, and compare them with the references."""
    path = OUTPUT / "samples.json"
    samples = json.loads(path.read_text("utf-8"))
    for sample in samples:
        sample["reference"] = {family: count(sample["text"]) for family, count in references.items()}
        sample["estimate"] = {family: table.count([sample["text"]])[0] for family, table in tables.items()}
    lines = ",\n".join(json.dumps(sample, ensure_ascii=False) for sample in samples)
    path.write_text(f"[\n{lines}\n]\n", "utf-8")


if __name__ == "__main__":
    main()
