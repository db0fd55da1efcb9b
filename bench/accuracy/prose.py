#!/usr/bin/env python3
"""Writes ordinary prose in many languages, a sentence a line, from what Debian has installed.

    bench/accuracy/prose.py DIRECTORY

DIRECTORY/LANGUAGE.messages has the translated messages of programs, and DIRECTORY/LANGUAGE.sayings the
quotations and jokes of the fortunes packages, without their offensive sections.
"""

import gettext
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

LOCALES = Path("/usr/share/locale")
FORTUNES = Path("/usr/share/games/fortunes")

LANGUAGES = [
    "ca", "cs", "da", "de", "es", "et", "fi", "fr", "hr", "hu", "id",
    "it", "nb", "nl", "pl", "pt", "ro", "sk", "sl", "sv", "tr", "vi",
]
SAYINGS = {"en": "*.u8", "cs": "cs/*.u8", "de": "de/*.u8", "es": "es/*.u8", "it": "it/*.u8", "pt": "brasil"}
FEWEST_WORDS = 4


def messages(language: str) -> Iterator[str]:
    for path in sorted(LOCALES.glob(f"{language}*/LC_MESSAGES/*.mo")):
        if path.parts[-3].split("_")[0] != language:
            continue
        with path.open("rb") as file:
            try:
                catalog: dict[object, str] = vars(gettext.GNUTranslations(file))["_catalog"]
            except (UnicodeDecodeError, ValueError, IndexError):
                print(f"cannot read {path}", file=sys.stderr)
                continue
        yield from (text for original, text in catalog.items() if original and original != text)


def sayings(pattern: str) -> Iterator[str]:
    for path in sorted(FORTUNES.glob(pattern)):
        yield from path.read_text(encoding="utf-8", errors="replace").split("\n%\n")


def write_sentences(path: Path, texts: Iterable[str]) -> None:
    sentences = (part for text in texts for part in re.split(r"(?<=[.!?]) ", " ".join(text.split())))
    distinct = dict.fromkeys(
        sentence for sentence in sentences if len(sentence.split()) >= FEWEST_WORDS and sentence.isprintable()
    )
    path.write_text("".join(f"{sentence}\n" for sentence in distinct), encoding="utf-8")


def main(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for language in LANGUAGES:
        write_sentences(directory / f"{language}.messages", messages(language))
    for language, pattern in SAYINGS.items():
        write_sentences(directory / f"{language}.sayings", sayings(pattern))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
