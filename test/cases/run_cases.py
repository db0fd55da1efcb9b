#!/usr/bin/env python3
"""Runs files of cases on the server of the PG* variables, whose database has the extension.

A case is a line with a title after `==`, statements, and a line with the last statement's value after `->`.
It runs in a transaction that is rolled back. A file with any other text, or with no case, is an error.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

CASE = re.compile(r"== (?P<title>.+)\n(?P<sql>(?:(?!==|->).*\n)+)-> ?(?P<value>.*)(?:\n+|\Z)")


def parse_cases(path):
    text = Path(path).read_text(encoding="utf-8")
    cases = []
    offset = 0
    while offset < len(text) or not cases:
        if not (case := CASE.match(text, offset)):
            line_number = text.count("\n", 0, offset) + 1
            sys.exit(f"{path}:{line_number}: malformed case: expected `== title`, statements and `-> value`")
        cases.append(case)
        offset = case.end()
    return cases


def query_last_value(sql):
    psql = subprocess.run(
        ["psql", "-X", "-q", "-A", "-t", "-v", "ON_ERROR_STOP=1"],
        input=f"BEGIN;\n{sql}ROLLBACK;\n",
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PGCLIENTENCODING": "UTF8", "PGOPTIONS": "-c statement_timeout=120s"},
        check=False,
    )
    return psql.stderr.strip() if psql.returncode else psql.stdout.removesuffix("\n").rpartition("\n")[2]


def main():
    cases = [(Path(path).name, case) for path in sys.argv[1:] for case in parse_cases(path)]
    failure_count = 0
    for file_name, case in cases:
        if (value := query_last_value(case["sql"])) != case["value"]:
            failure_count += 1
            print(f"{file_name}: {case['title']}\n  expected: {case['value']}\n  got:      {value}")
    print(f"cases: {len(cases) - failure_count} passed, {failure_count} failed")
    return 1 if failure_count or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
