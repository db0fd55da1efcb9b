"""Writes the files that input.h reads."""

from collections.abc import Iterable
from pathlib import Path


def write_texts(path: Path, texts: Iterable[str]) -> Path:
    path.write_text("".join(text + "\0" for text in texts), "utf-8", newline="")
    return path
