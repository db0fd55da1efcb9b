#!/usr/bin/env python3
"""Prints how many labelled mentions of people are found, and how many matches are right.

    score.py FIND_PROGRAM MENTIONS_DIR [--errors]

Each language's dictionary is the full names in its labels. A mention that has a name is found if a match of
that name overlaps it. A match is right if it overlaps a mention of its name, or of a person whom the labels
leave unnamed. The labels spell some names in two ways that fold to one, so a stretch of text counts once.
"""

import itertools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from files import write_texts

LANGUAGES = {"ru": "Russian", "pl": "Polish", "ar": "Arabic", "en": "English", "ko": "Korean"}
INFLECTED = {"ru", "pl"}


class Mention(NamedTuple):
    start: int  # from 1
    length: int
    name: str | None

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.start + other.length and other.start < self.start + self.length


Mentions = list[list[Mention]]  # for each text


def find_exactly(names: list[str], texts: list[str]) -> Mentions:
    """Whole words, longest first and whatever the case, as FlashText and spaCy's phrase matcher find them."""
    by_spelling = {name.lower(): name for name in names}
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)
    return [
        [Mention(hit.start() + 1, len(hit[0]), by_spelling[hit[0].lower()]) for hit in pattern.finditer(text)]
        for text in texts
    ]


def find(program: str, names: list[str], texts: list[str], settings: list[str]) -> Mentions:
    with tempfile.TemporaryDirectory() as directory:
        files = [write_texts(Path(directory, "names"), names), write_texts(Path(directory, "texts"), texts)]
        lines = subprocess.check_output([program, *files, *settings], text=True).splitlines()
    found: Mentions = [[] for _ in texts]
    for line in lines:
        text, start, length, name = map(int, line.split())
        found[text].append(Mention(start, length, names[name]))
    return found


def compare(texts: list[str], labels: Mentions, found: Mentions, shows_errors: bool) -> str:
    def show(kind: str, text: str, mention: Mention) -> None:
        begin, end = mention.start - 1, mention.start - 1 + mention.length
        if shows_errors:
            around = f"{text[max(begin - 30, 0) : begin]}[{text[begin:end]}]{text[end : end + 25]}"
            print(kind, mention.name, repr(around), sep="\t", file=sys.stderr)

    named = hit = spans = right = 0
    for text, labelled, matches in zip(texts, labels, found, strict=True):
        for label in (label for label in labelled if label.name):
            named += 1
            if any(match.name == label.name and match.overlaps(label) for match in matches):
                hit += 1
            else:
                show("not found", text, label)
        for _, group in itertools.groupby(matches, key=lambda match: (match.start, match.length)):
            same_span = list(group)
            spans += 1
            its_names = {None, *(match.name for match in same_span)}
            if any(label.name in its_names and label.overlaps(same_span[0]) for label in labelled):
                right += 1
            else:
                show("wrong", text, same_span[0])
    return f"{hit / named:.1%} / {right / spans:.1%}"


def main(program: str, directory: str, *flags: str) -> None:
    print("Mentions found / precision\n")
    print("| Language | Mentions | Exact matching | Defaults | `inflect` | And `short_forms` |")
    print("|---|--:|--:|--:|--:|--:|")
    for code, language in LANGUAGES.items():
        path = Path(directory, f"{code}.jsonl")
        if not path.exists():
            continue
        rows = [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
        texts = [row["text"] for row in rows]
        labels = [[Mention(*mention) for mention in row["mentions"]] for row in rows]
        named = [label.name for labelled in labels for label in labelled if label.name]
        names = sorted(set(named))
        inflect = [code] if code in INFLECTED else []
        cells = [
            compare(texts, labels, find_exactly(names, texts), False),
            compare(texts, labels, find(program, names, texts, []), False),
            compare(texts, labels, find(program, names, texts, inflect), False) if inflect else "",
            compare(
                texts, labels, find(program, names, texts, [*inflect, "short_forms"]), "--errors" in flags
            ),
        ]
        print(f"| {language} | {len(named):,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
