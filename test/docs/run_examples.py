#!/usr/bin/env python3
"""Runs the SQL examples of Markdown pages on the server of the PG* variables, and compares their output.

Each page runs top to bottom in one session, in a fresh database. A `text` block directly after an `sql`
block is what psql must print for it; without one, the block must raise no error. A block with
`<!-- not run -->` on the line before it is left out.
"""

import difflib
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

EXAMPLE = re.compile(
    r"""(?P<not_run><!--\ not\ run\ -->\s*)?
        ^\ *```sql\n(?P<sql>(?:(?!\ *```).*\n)*)\ *```$
        (?:\s*```text\n(?P<output>(?:(?!\ *```).*\n)*)(?P<indent>\ *)```$)?""",
    re.MULTILINE | re.VERBOSE,
)
END_OF_EXAMPLE = "-- end of example --"
FRESH_DATABASE = r"""
    DROP DATABASE IF EXISTS docs;
    SELECT format('DROP ROLE %I', rolname) FROM pg_roles WHERE rolname !~ '^(pg_|postgres$)' \gexec
    CREATE DATABASE docs;
"""


@dataclass
class Example:
    line: int
    sql: str
    output: str | None


def read_examples(page: str) -> list[Example]:
    return [
        Example(
            line=page.count("\n", 0, match.start("sql")),
            sql=textwrap.dedent(match["sql"]),
            output=match["output"] and re.sub(f"(?m)^{match['indent']}", "", match["output"]),
        )
        for match in EXAMPLE.finditer(page)
        if not match["not_run"]
    ]


def psql(script: str, *options: str) -> str:
    with tempfile.TemporaryDirectory() as directory:
        return subprocess.run(
            ["psql", "-X", "-q", *options],
            input=script,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=os.environ | {"PGCLIENTENCODING": "UTF8", "LC_ALL": "C.UTF-8"},
            cwd=directory,
            check=True,
        ).stdout


def run(examples: list[Example]) -> list[str]:
    psql(FRESH_DATABASE, "-v", "ON_ERROR_STOP=1")
    script = "".join(f"{example.sql}\\echo {END_OF_EXAMPLE}\n" for example in examples)
    if not re.search(r"CREATE EXTENSION (IF NOT EXISTS )?wordfilter", script, re.IGNORECASE):
        script = "CREATE EXTENSION wordfilter;\n" + script
    return psql(script, "-d", "docs").split(END_OF_EXAMPLE + "\n")[:-1]


def visible_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]


def fault(example: Example, printed: str) -> str:
    if example.output is None:
        return printed if re.search(r"^(ERROR:|invalid command|.*: error:)", printed, re.MULTILINE) else ""
    documented, actual = visible_lines(example.output), visible_lines(printed)
    return "\n".join(difflib.unified_diff(documented, actual, "documented", "printed", lineterm=""))


def main() -> int:
    total = failed = 0
    for path in sys.argv[1:]:
        examples = read_examples(Path(path).read_text(encoding="utf-8"))
        if not examples:
            continue
        total += len(examples)
        for example, printed in zip(examples, run(examples), strict=True):
            if message := fault(example, printed):
                failed += 1
                print(f"{path}:{example.line}:\n{example.sql}{message}\n")
    print(f"examples: {total - failed} passed, {failed} failed")
    return 1 if failed or not total else 0


if __name__ == "__main__":
    sys.exit(main())
