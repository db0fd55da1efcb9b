#!/usr/bin/env python3
"""Prints "kind<TAB>abusive<TAB>name" for user names that are composed from a data directory.

usage: compose.py DATA_DIR
"""

import random
import re
import sys
from collections.abc import Callable
from pathlib import Path

NAMES_OF_A_KIND = 20_000


def first_column(path: Path) -> list[str]:
    return [line.split("\t")[0] for line in path.read_text().splitlines()]


def main(data: Path) -> None:
    chance = random.Random(1)
    parts = [part for part in first_column(data / "names/en_parts.tsv") if part.isascii() and part.isalpha()]
    spellings = first_column(data / "messages/spellings.tsv")
    # The news quotes a few swear words.
    listed = (data / "messages/spellings.tsv").read_text().split()
    listed += first_column(data / "wordlists/ldnoobw/en")
    news = (data / "news/en.txt").read_text()
    words: list[str] = sorted(set(re.findall(r"\b[a-z]{3,9}\b", news)) - set(listed))

    def part() -> str:
        return chance.choice(parts)

    def word() -> str:
        return chance.choice(words)

    def number() -> str:
        return str(chance.randrange(10 ** chance.randint(1, 4)))

    def joined(*pieces: str) -> str:
        """Half are run together in lower case, a third have capitals, and the rest a separator."""
        pieces = tuple(" ".join(pieces).lower().split())
        style = chance.randrange(6)
        if style < 3:
            return "".join(pieces)
        return "".join(map(str.capitalize, pieces)) if style < 5 else chance.choice("_-.").join(pieces)

    def around(spelling: str) -> str:
        before, after = chance.choice([(word(), ""), ("", word()), (word(), word())])
        return joined(before, spelling, after) + chance.choice(["", number()])

    innocent: dict[str, Callable[[], str]] = {
        "A name and digits": lambda: joined(part()) + number(),
        "Two names": lambda: joined(part(), part()),
        "A name and a word": lambda: joined(part(), word()) + chance.choice(["", number()]),
        "Two words": lambda: joined(word(), word()) + chance.choice(["", number()]),
    }
    for kind, compose in innocent.items():
        for _ in range(NAMES_OF_A_KIND):
            print(kind, "f", compose(), sep="\t")

    # The odd lines of the spellings were used in development; the even ones are held out.
    abusive = {
        "A development spelling among words": spellings[0::2],
        "A held-out spelling among words": spellings[1::2],
    }
    for kind, choices in abusive.items():
        for _ in range(NAMES_OF_A_KIND // 4):
            print(kind, "t", around(chance.choice(choices)), sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
