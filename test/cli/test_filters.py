"""censor and names."""

import json
import os
import pty
import select
import subprocess

import pytest
from harness import TIMEOUT, expect_failure, expect_success, run_program, run_sql

pytestmark = pytest.mark.usefixtures("database")


def parse_json_lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_censor_changes_nothing_but_the_matches():
    text = '\ufeffsh1t, \\N "{a,b}"\r\n\n \tNULL\rعادل shit\n\\.\nlast shit'
    assert expect_success("censor", stdin=text) == text.replace("sh1t", "****").replace("shit", "****")
    assert expect_success("censor", stdin="") == ""


def test_censor_options():
    run_sql("""SELECT wordfilter.create_dictionary('custom');
               INSERT INTO custom (term, severity) VALUES ('blimey', 1), ('zounds', 3);""")
    for options, expected in [
        ([], "****** ****** shit"),
        (["--mask", "'[x]"], "'[x] '[x] shit"),
        (["--mask", ""], "  shit"),
        (["--keep", "1", "--min-severity", "2"], "blimey z***** shit"),
    ]:
        assert expect_success("censor", "-d", "custom", *options, stdin="blimey zounds shit") == expected


def test_censor_json():
    first, second = parse_json_lines(expect_success("censor", "--json", stdin="\ufeffoh Sh1t\r\n\r\n"))
    assert first == json.loads(run_sql("SELECT \"Other schema\".profanity_report('oh Sh1t')")[0])
    assert first["censored_content"] == "oh ****"
    assert (second["content"], second["bad_words_total"]) == ("", 0)


def test_many_blocks_and_a_long_line():
    text = "".join(f"é {n} shit\n" if n % 7 == 0 else f"clean {n}\n" for n in range(100_000))
    text += "long " * 500_000 + "shit\n"
    assert expect_success("censor", stdin=text) == text.replace("shit", "****")


@pytest.mark.parametrize(
    ("invalid_line", "message"), [(b"caf\xe9", "not valid UTF-8"), (b"a\0b", "has a NUL")]
)
def test_output_ends_at_an_invalid_line(invalid_line, message):
    code, output, stderr = run_program("censor", stdin=b"shit\n" * 70_000 + invalid_line + b"\nshit\n")
    assert (code, output) == (1, "****\n" * 70_000)
    assert f"line 70001: {message}" in stderr


def test_other_encodings():
    text = "café shit\n" * 30_000
    expected = "café ****\n" * 30_000
    assert expect_success("censor", stdin=text.encode("utf-16")) == expected
    assert expect_success("censor", "--encoding", "windows-1252", stdin=text.encode("cp1252")) == expected
    assert "unknown encoding" in expect_failure(2, "censor", "--encoding", "klingon")


@pytest.mark.parametrize("channel", [pty.openpty, lambda: os.pipe()[::-1]], ids=["terminal", "pipe"])
def test_each_line_is_flushed_without_more_input(channel):
    write_end, read_end = channel()
    with subprocess.Popen(["wordfilter", "censor"], stdin=read_end, stdout=subprocess.PIPE) as process:
        try:
            for line, response in [(b"oh shit\n", b"oh ****\n"), (b"fine\n", b"fine\n")]:
                os.write(write_end, line)
                assert select.select([process.stdout], [], [], TIMEOUT)[0]
                assert process.stdout.readline() == response
        finally:
            process.kill()
            os.close(write_end)
            os.close(read_end)


def test_a_full_disk_is_a_failure():
    with open("/dev/full", "wb") as full:
        result = subprocess.run(
            ["wordfilter", "censor"], input=b"a\n", stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert result.returncode == 1
    assert b"cannot write the output" in result.stderr


def test_names():
    run_sql("INSERT INTO wordfilter.names VALUES (1, 'Ada Lovelace'), (2, 'عادل إمام')")
    text = "\ufeffada\tlovelace\r\nnobody\nفيلم لعادل امام, Ada Lovelace\n"
    assert expect_success("names", stdin=text).splitlines() == [
        "1\t1\tAda Lovelace\t1\t12\tada lovelace",
        "3\t2\tعادل إمام\t7\t9\tعادل امام",
        "3\t1\tAda Lovelace\t18\t12\tAda Lovelace",
    ]
    assert expect_success("names", stdin="Ada\rLovelace\rAda Lovelace").startswith("3\t1\t")
    first, second, third = parse_json_lines(expect_success("names", "--json", stdin=text))
    assert first == [
        {"person_id": 1, "name": "Ada Lovelace", "start": 1, "length": 12, "matched": "ada\tlovelace"}
    ]
    assert second == []
    assert [match["person_id"] for match in third] == [2, 1]
    assert expect_success("names", stdin="nobody\n" * 99_999 + "Ada Lovelace").startswith("100000\t1\t")


def test_names_with_a_text_key():
    run_sql("""CREATE TABLE "My people" (code text PRIMARY KEY, name text);
               INSERT INTO "My people" VALUES ('Q7259', 'Ada Lovelace');
               SELECT wordfilter.register('"My people"', 'name');""")
    assert expect_success("names", "-d", '"My people"', stdin="Ada Lovelace").startswith(
        "1\tQ7259\tAda Lovelace\t"
    )


def test_a_wrong_dictionary_fails_before_any_input():
    run_sql("CREATE TABLE plain (term text)")
    assert "does not exist" in expect_failure(1, "censor", "-d", "absent")
    assert "is not a dictionary" in expect_failure(1, "names", "-d", "plain")
    assert "may read" in expect_failure(1, "names", env={"PGUSER": "app"})


def test_match_options(database):
    run_sql("""CREATE TABLE custom (id serial PRIMARY KEY, term text, tenant int);
               SELECT wordfilter.register('custom', 'term', scope_column => 'tenant');
               INSERT INTO custom (term, tenant) VALUES ('Ada Lovelace', 7);""")
    document = '<p>é <a\ntitle="Ada Lovelace, shit">\né Ada&nbsp;Lovelace</a>, shit</p>\n'
    assert expect_success("censor", "--format", "html", stdin=document) == document.replace("shit<", "****<")
    assert expect_success("censor", "--format", "html", "--lines", stdin="<!--\nshit\n") == "<!--\n****\n"
    names = ["names", "-d", "custom", "--format", "html"]
    assert (
        expect_success(*names, "--scope", "7", stdin=document)
        == "3\t1\tAda Lovelace\t3\t17\tAda&nbsp;Lovelace\n"
    )
    assert expect_success(*names, "--json", stdin=document) == "[]\n"
    text = "Arschloch, idiot, shit\n"
    assert expect_success("censor", "--languages", "de,en", stdin=text) == "*********, idiot, ****\n"
    category_options = ["--categories", "rude", "--categories", "swearing"]
    assert expect_success("censor", *category_options, stdin=text) == "Arschloch, *****, ****\n"
