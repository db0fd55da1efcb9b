"""Help, exit codes and the choice of server."""

import pytest
from harness import expect_failure, expect_success, run_sql

COMMANDS = [
    "load",
    "censor",
    "names",
    "spell",
    "retag",
    "recensor",
    "serve",
    "add",
    "remove",
    "find",
    "find-index",
    "suggest",
    "suggest-index",
    "info",
    "flush",
]


def test_help_has_examples():
    overview = expect_success("--help")
    assert "Examples:" in overview
    for command in COMMANDS:
        assert f"\n  {command} " in overview
        assert "Examples:\n  " in expect_success(command, "--help")
    assert expect_success("--version").startswith("wordfilter 0.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage:"),
        (["frobnicate"], "frobnicate"),
        (["add"], "keyword is required"),
        (["add", "one", "two"], "two"),
        (["info", "extra"], "extra"),
        (["load", "names"], "FILE is required"),
        (["censor", "--min-severity", "4"], "--min-severity"),
        (["censor", "--json", "--keep", "1"], "excludes"),
        (["-addr", "localhost:6379", "info"], "--db"),
        (["find", b"\xff"], "not valid UTF-8"),
        (["serve", "--http", "nonsense"], "not an address"),
        (["serve", "--http", ":65536"], "not an address"),
        (["serve", "--http", "0.0.0.0:0"], "needs an API key"),
        (["serve", "--grpc", "[::]:0"], "needs an API key"),
        (["serve", "--http", "0.0.0.0:0", "--api-key", ""], "needs an API key"),
        (["serve", "--api-key", "100%"], "printable ASCII"),
    ],
)
def test_wrong_usage(arguments, message):
    assert message in expect_failure(2, *arguments)


def test_connection_errors(tmp_path):
    assert "CREATE EXTENSION wordfilter" in expect_failure(1, "info")
    assert '"absent" does not exist' in expect_failure(1, "--db", "absent", "info")
    assert str(tmp_path) in expect_failure(1, "serve", "--http", ":0", env={"PGHOST": str(tmp_path)})


def test_db_takes_a_name_a_string_or_a_uri(database):
    other_database_env = {"PGDATABASE": "postgres"}
    assert expect_success("--db", database, "add", "a", env=other_database_env) == '{"count":1}\n'
    assert expect_success("add", "b", "--db", f"dbname={database}", env=other_database_env) == '{"count":1}\n'
    assert (
        expect_success(f"--db=postgresql:///{database}", "find", "ab", env=other_database_env)
        == '{"matches":["a","b"]}\n'
    )


def test_a_database_in_another_encoding(monkeypatch):
    run_sql("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    monkeypatch.setenv("PGDATABASE", "latin")
    run_sql("CREATE EXTENSION wordfilter")
    expect_success("add", "CAFÉ", env={"PGCLIENTENCODING": "LATIN1"})
    assert expect_success("find-index", "été, café") == '{"matches":{"café":[5]}}\n'
    assert expect_success("censor", stdin="été shit\n") == "été ****\n"
