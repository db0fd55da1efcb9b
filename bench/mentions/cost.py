#!/usr/bin/env python3
"""Prints what `inflect` and `short_forms` cost with 800,000 names, as multiples of the plain dictionary.

cost.py TIME_PROGRAM DATA_DIR WORK_DIR
"""

import random
import re
import subprocess
import sys
from pathlib import Path

from files import write_texts

NAME_COUNT = 800_000
LINES_IN_ARTICLE = 20
PLANTED = 10

MEN = """Александр Алексей Анатолий Андрей Антон Аркадий Борис Вадим Валерий Василий Виктор Виталий Владимир
Геннадий Георгий Глеб Григорий Денис Дмитрий Евгений Егор Иван Игорь Илья Кирилл Константин Лев Леонид Максим
Михаил Никита Николай Олег Павел Пётр Роман Сергей Степан Фёдор Юрий"""
WOMEN = """Алла Анастасия Анна Валентина Вера Виктория Галина Дарья Екатерина Елена Ирина Ксения Лариса Любовь
Людмила Марина Мария Надежда Наталья Нина Ольга Светлана Татьяна Юлия"""
# A man's and a woman's, about as often as Russians have them.
SUFFIXES = (
    5 * [("ов", "ова")] + 2 * [("ев", "ева"), ("ин", "ина")] + [("ский", "ская"), ("енко",) * 2, ("ук",) * 2]
)


def russian_names(news: str, rng: random.Random) -> list[str]:
    """Surnames are made from the beginnings of the news' own words, which is the hard case for a stemmer."""
    roots = sorted(set(re.findall(r"\b[а-я]{2,6}[бвдзклмнпрст]", news)))
    men, women = MEN.split(), WOMEN.split()
    names: dict[str, None] = {}
    while len(names) < NAME_COUNT:
        is_woman = rng.random() < 0.4
        surname = rng.choice(roots).title() + rng.choice(SUFFIXES)[is_woman]
        names[f"{rng.choice(women if is_woman else men)} {surname}"] = None
    return list(names)


def plant(article: str, phrases: list[str], rng: random.Random) -> str:
    words = article.split(" ")
    for phrase in phrases:
        words.insert(rng.randrange(len(words)), phrase)
    return " ".join(words)


def main(program: str, data: str, work: str) -> None:
    print(
        "| Names | Setting | Image | Articles | Plain, MB/s | Time | Matches |\n|---|---|--:|---|--:|--:|--:|"
    )
    rng = random.Random(1)
    for code, language, setting in [
        ("ru", "Russian", "ru"),
        ("ru", "Russian", "short_forms"),
        ("en", "Latin", "short_forms"),
        ("ar", "Arabic", "short_forms"),
    ]:
        news = Path(data, "news", f"{code}.txt").read_text("utf-8")
        if code == "ru":
            names = russian_names(news, rng)
        else:
            command = [sys.executable, str(Path(data, "make_names.py")), code, str(NAME_COUNT)]
            names = subprocess.check_output(command, text=True).splitlines()
        lines = news.splitlines()
        articles = [
            " ".join(lines[at : at + LINES_IN_ARTICLE]) for at in range(0, len(lines), LINES_IN_ARTICLE)
        ]
        workloads = {
            "News": articles,
            "Ten names in each": [plant(article, rng.sample(names, PLANTED), rng) for article in articles],
        }
        if setting == "ru":
            # The plain dictionary finds none of these, so it has less to do.
            genitives = [
                name.replace(" ", "а ") + "а" for name in names[:50_000] if re.search("[рнмс] .*ов$", name)
            ]
            workloads["Ten declined names in each"] = [
                plant(article, rng.sample(genitives, PLANTED), rng) for article in articles
            ]
        files = [
            write_texts(Path(work, f"{code}-{at}"), texts) for at, texts in enumerate(workloads.values())
        ]
        command = [program, str(write_texts(Path(work, f"{code}-names"), names)), setting, *map(str, files)]
        sizes, *rows = [
            list(map(float, line.split())) for line in subprocess.check_output(command).splitlines()
        ]
        label = "`short_forms`" if setting == "short_forms" else "`inflect`"
        for workload, file, (plain, seconds, plain_matches, matches) in zip(
            workloads, files, rows, strict=True
        ):
            print(
                f"| {language} | {label} | {sizes[1] / sizes[0]:.2f}x | {workload} | "
                f"{file.stat().st_size / plain / 1e6:,.0f} | {seconds / plain:.2f}x | "
                f"{plain_matches:,.0f} → {matches:,.0f} |"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
