"""The tokenizers that the estimate is fitted to. A new family needs one more entry here."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import ctok  # type: ignore[import-untyped]
import tiktoken
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext import openai_public  # type: ignore[import-untyped]

Count = Callable[[str], int]


def counters(o200k_file: Path | None) -> dict[str, Count]:
    encoding = o200k(o200k_file)
    return {
        "claude": cache(partial(claude, version="4.8", frame=6)),
        "claude-3": cache(partial(claude, version="3.0", frame=7)),
        "o200k": lambda text: len(encoding.encode_ordinary(text)),
    }


def claude(text: str, version: str, frame: int) -> int:
    """ctok counts a whole message, of which `frame` tokens are not the text's."""
    return int(ctok.token_count(text, version)) - frame if text else 0


def o200k(file: Path | None) -> tiktoken.Encoding:
    if file is None:
        return tiktoken.get_encoding("o200k_base")
    # tiktoken has no option to read its vocabulary from a given file.
    with patch.object(openai_public, "load_tiktoken_bpe", return_value=load_tiktoken_bpe(str(file))):
        return tiktoken.Encoding(**openai_public.o200k_base())
