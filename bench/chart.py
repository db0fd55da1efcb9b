#!/usr/bin/env python3
"""Draws docs/performance.svg from the last column of the engine table of docs/performance.md."""

import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
ROW = re.compile(r"(?m)^\| (?P<work>[^|]+) \|.*\| (?P<ratio>[\d.]+)x \|$")
WIDTH, LABEL_WIDTH, ROW_HEIGHT, TOP = 820, 350, 24, 56


def draw(rows: list[tuple[str, float]]) -> str:
    scale = (WIDTH - LABEL_WIDTH - 60) / max(ratio for _, ratio in rows)
    height = TOP + ROW_HEIGHT * len(rows) + 12
    shapes = [
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        '<text x="12" y="22" font-weight="bold">Scanning speed, as a multiple of the fastest peer\'s</text>',
        '<text x="12" y="40" fill="#555">With AVX-512. The grey line is the peer.</text>',
        f'<path d="M{LABEL_WIDTH + scale:.0f} {TOP - 6}V{height - 8}" stroke="#999"/>',
    ]
    for index, (work, ratio) in enumerate(rows):
        y = TOP + ROW_HEIGHT * index
        colour = "#336791" if ratio >= 1 else "#d9923b"
        shapes += [
            f'<text x="{LABEL_WIDTH - 8}" y="{y + 13}" text-anchor="end">{escape(work)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{y}" width="{ratio * scale:.0f}" height="17" fill="{colour}"/>',
            f'<text x="{LABEL_WIDTH + max(ratio, 1) * scale + 8:.0f}" y="{y + 13}">{ratio}x</text>',
        ]
    size = f'width="{WIDTH}" height="{height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *shapes, "</svg>\n"])


def main() -> None:
    section = (DOCS / "performance.md").read_text().split("\n## Scanning\n")[1].split("\n## ")[0]
    rows = [(row["work"], float(row["ratio"])) for row in ROW.finditer(section)]
    (DOCS / "performance.svg").write_text(draw(rows))


if __name__ == "__main__":
    main()
