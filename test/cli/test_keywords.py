"""ACOR's commands."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import (
    BLOCKED_BACKENDS,
    SCENARIO,
    expect_failure,
    expect_success,
    open_transaction,
    run_sql,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("database")


def run_keyword_command(*arguments, **options):
    return json.loads(expect_success(*arguments, **options))


def test_scenario():
    for command, request, response in SCENARIO:
        line = json.dumps(response, separators=(",", ":"), ensure_ascii=False) + "\n"
        assert expect_success(command, *request.values()) == line, (command, request)


def test_only_add_creates_a_table():
    for command in (["info"], ["flush"], ["find", "a"], ["suggest", "a"], ["remove", "a"]):
        expect_success(*command)
    assert "empty" in expect_failure(2, "add", " ")
    assert run_sql("SELECT to_regclass('\"default\"') IS NULL") == ["t"]
    expect_success("add", "a")
    assert run_sql("SELECT mode FROM wordfilter.dictionaries WHERE dictionary = '\"default\"'::regclass") == [
        "substring"
    ]


def test_ways_to_name_a_collection():
    expect_success("-name", "add", "add", "a")
    expect_success("-name=add", "add", "b")
    expect_success("--name", " add ", "add", "c")
    expect_success("add", "d", "--name=add")
    expect_success("add", "-name", "add", "e")
    expect_success("-name", "", "add", "f")
    assert run_keyword_command("-name", "add", "suggest", "") == {"matches": list("abcde")}
    assert run_keyword_command("suggest", "") == {"matches": ["f"]}


def test_names_are_text():
    names = [
        "a",
        "A",
        "a.b",
        'x"; DROP TABLE a; --',
        "it's",
        "123",
        "wordfilter.profanity",
        "user:{1}",
        "한" * 40 + "1",
        "한" * 40 + "2",
    ]
    for number, name in enumerate(names):
        assert run_keyword_command("--name", name, "add", f"k{number}") == {"count": 1}
    for number, name in enumerate(names):
        assert run_keyword_command("--name", name, "suggest", "k") == {"matches": [f"k{number}"]}
    assert run_sql("SELECT count(*) FROM wordfilter.profanity") == ["0"]


def test_keywords_are_text():
    # The longest keyword, which is too large for a B-tree index.
    long_keyword = "".join(map(chr, random.Random(1).choices(range(0x20000, 0x2A000), k=1000)))
    for keyword in [
        "'); --",
        '"\\',
        "%_",
        "-x",
        "--name",
        "++",
        "flush",
        "[a,b]",
        "a\nb",
        "İstanbul",
        "ΟΔΟΣ",
        long_keyword,
    ]:
        assert run_keyword_command("add", keyword) == {"count": 1}
        assert list(run_keyword_command("find-index", f"1{keyword}2")["matches"].values()) == [[1]], keyword
        assert run_keyword_command("remove", keyword) == {"count": 1}


def test_too_long_keyword_is_rejected():
    assert "1001 characters; the maximum is 1000" in expect_failure(2, "add", "é" * 1001)


def test_other_tables_are_not_modified():
    run_sql("""CREATE TABLE plain (id int PRIMARY KEY, term text);
               SELECT wordfilter.create_dictionary('custom', 'substring');
               INSERT INTO plain VALUES (1, 'he');
               INSERT INTO custom (term) VALUES ('he');
               CREATE VIEW seen AS TABLE plain;""")
    for name in ("plain", "custom", "seen", "pg_class"):
        for command in (
            ["add", "x"],
            ["remove", "he"],
            ["flush"],
            ["find", "he"],
            ["suggest", "h"],
            ["info"],
        ):
            assert "is not a collection" in expect_failure(1, "-name", name, *command)
    assert run_sql("SELECT term FROM plain UNION ALL SELECT term FROM custom") == ["he", "he"]


@pytest.mark.parametrize("command", [["add", "x"], ["remove", "he"], ["flush"]])
def test_a_concurrently_replaced_table_is_not_modified(command):
    expect_success("-name", "swapped", "add", "he")
    swap = "DROP TABLE swapped; CREATE TABLE swapped AS SELECT 'he' AS term"
    with ThreadPoolExecutor(1) as thread, open_transaction(swap):
        response = thread.submit(expect_success, "-name", "swapped", *command)
        wait_until(lambda: run_sql(f"SELECT pid {BLOCKED_BACKENDS}"))
    response.result()
    assert run_sql("TABLE swapped") == ["he"]


@pytest.mark.parametrize("isolation", [r"read\ committed", "serializable"])
def test_concurrent_table_creation(isolation):
    env = {"PGOPTIONS": f"-c default_transaction_isolation={isolation}"}
    with ThreadPoolExecutor(12) as threads:
        counts = threads.map(lambda n: run_keyword_command("add", f"k{n % 3}", env=env)["count"], range(12))
        assert sum(counts) == 3
    assert run_keyword_command("suggest", "k") == {"matches": ["k0", "k1", "k2"]}


def test_unprivileged_role():
    app = {"PGUSER": "app"}
    assert "permission denied" in expect_failure(1, "add", "a", env=app)
    run_sql("GRANT CREATE ON SCHEMA public TO app")
    assert run_keyword_command("add", "a", env=app) == {"count": 1}
    assert run_keyword_command("find", "a", env=app) == {"matches": ["a"]}
    expect_success("-name", "private", "add", "secret")
    assert "permission denied" in expect_failure(1, "-name", "private", "suggest", "", env=app)


def test_against_a_naive_search():
    generator = random.Random(6)
    keywords = {"".join(generator.choices("abé한", k=generator.randint(1, 5))) for _ in range(80)}
    text = "".join(generator.choices("abé한", k=300))
    expect_success("load", "default", "-", "--create", "collection", stdin="\n".join(keywords))

    spans = sorted(
        (offset + len(k), offset, k)
        for k in keywords
        for offset in range(len(text))
        if text.startswith(k, offset)
    )
    assert run_keyword_command("find", text) == {"matches": [keyword for _, _, keyword in spans]}
    assert run_keyword_command("suggest", "a") == {
        "matches": sorted(k for k in keywords if k.startswith("a"))
    }
    prefixes = {k[:size] for k in keywords for size in range(len(k) + 1)}
    assert run_keyword_command("info") == {"keywords": len(keywords), "nodes": len(prefixes)}
