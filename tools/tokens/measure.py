"""Prints how far the embedded tables are from the references, on folders that the fit has not seen."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from model import TABLES, Table
from reference import Count, counters
from texts import read_source, with_crlf

# In shorter texts, one token is a large share.
LEAST_TOKENS = {"files": 150, "with CRLF": 150, "code": 150, "listings": 20}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--o200k", type=Path, metavar="FILE", help="o200k_base.tiktoken; by default it is downloaded")
    parser.add_argument("--most", type=int, default=20, metavar="N", help="texts of each kind from a folder")
    arguments = parser.parse_args()

    sources = [read_source(folder) for folder in arguments.folders]
    files = [text for source in sources for text in source.prose[: arguments.most]]
    kinds = {
        "files": files,
        "with CRLF": [with_crlf(text) for text in files],
        "code": [text for source in sources for text in source.code[: arguments.most]],
        "listings": [text for source in sources for text in source.listings[: arguments.most]],
    }
    for family, count in counters(arguments.o200k).items():
        table = Table.from_bytes((TABLES / f"{family}.bin").read_bytes())
        for kind, texts in kinds.items():
            if texts and (found := errors(table, count, texts, LEAST_TOKENS[kind])):
                median, high = np.percentile(np.abs(found), [50, 95])
                figures = f"median {median:5.1%}   95th percentile {high:5.1%}   mean bias {np.mean(found):+.1%}"
                print(f"{family:<10}{kind:<10}{len(found):>6}   {figures}")


def errors(table: Table, count: Count, texts: Sequence[str], least_tokens: int) -> list[float]:
    pairs = zip(table.count(texts), map(count, texts), strict=True)
    return [got / wanted - 1 for got, wanted in pairs if wanted >= least_tokens]


if __name__ == "__main__":
    main()
