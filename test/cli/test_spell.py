"""spell, which needs no server."""

import pytest
from harness import expect_failure, expect_success, run_sql

WORDS = ["hello", "World", "café", "don't", "# kept", *(f"word{chr(97 + n % 26)}{n}" for n in range(3000))]


@pytest.fixture
def options(tmp_path):
    (tmp_path / "list.txt").write_text("\n".join(WORDS) + "\n")
    return {"cwd": tmp_path, "env": {"PGHOST": str(tmp_path)}}


def test_build_and_check(options):
    assert expect_success("spell", "--build", "list.txt", "--fp-rate", "1e-6", **options) == ""
    assert (
        expect_success("spell", "Hello", "wrold", "CAFÉ", "cafe", "don’t", "42", "wrold", **options)
        == "wrold cafe\n"
    )
    assert expect_success("spell", "hello", "world", **options) == "\n"
    assert expect_success("spell", "load", "info", **options) == "load info\n"
    assert expect_success("spell", stdin="\ufeffHello, wrold!\r\nHelo world.", **options) == "wrold Helo\n"


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ([], ""),
        (["--fp-rate", "0.001"], ", 0.001"),
        (["--fp-rate", "0.1", "--expected", "9000"], ", 0.1, 9000"),
    ],
)
def test_the_same_bytes_as_in_sql(database, options, tmp_path, flags, arguments):
    expect_success("spell", "--build", "list.txt", "--filter", "other.bf", *flags, **options)
    [in_sql] = run_sql(f"""CREATE TABLE list (word text);
                           \\copy list FROM '{tmp_path}/list.txt'
                           SELECT encode("Other schema".bloom_words_agg(word{arguments})::bytea, 'hex')
                           FROM list""")
    assert (tmp_path / "other.bf").read_bytes().hex() == in_sql


def test_encodings_and_line_terminators(options, tmp_path):
    expect_success("spell", "-build", "list.txt", **options)
    clean = (tmp_path / "words.bf").read_bytes()
    for content in [
        "\r\n".join(WORDS).encode("utf-8-sig"),
        "\r".join(WORDS).encode(),
        " \n\n\t".join(reversed(WORDS + WORDS)).upper().encode("utf-16"),
    ]:
        expect_success("spell", "--build", "-", "--filter", "other.bf", stdin=content, **options)
        assert (tmp_path / "other.bf").read_bytes() == clean


def test_failures(options, tmp_path):
    assert "--build WORDLIST" in expect_failure(1, "spell", "hello", **options)
    assert "CCBF" in expect_failure(1, "spell", "--filter", "list.txt", "hello", **options)
    assert "cannot open absent" in expect_failure(1, "spell", "--build", "absent", **options)
    assert "cannot write" in expect_failure(
        1, "spell", "--build", "list.txt", "--filter", "absent/words.bf", **options
    )
    assert "rate" in expect_failure(2, "spell", "--build", "list.txt", "--fp-rate", "1", **options)
    assert "overwrite" in expect_failure(
        2, "spell", "--build", "list.txt", "--filter", "./list.txt", **options
    )
    assert "line 2: not valid UTF-8" in expect_failure(
        1, "spell", "--build", "-", stdin=b"a\ncaf\xe9\n", **options
    )
    assert "no words" in expect_failure(1, "spell", "--build", "-", stdin=" \n", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["list.txt"]


AFFIXES = """SET ISO8859-1
FLAG long
NEEDAFFIX na
PFX un Y 1
PFX un 0 un .
SFX pl Y 2
SFX pl y ies [^aeiou]y
SFX pl 0 s [^y]
SFX ab Y 1
SFX ab 0 able/pl .
"""


def test_a_hunspell_dictionary(options, tmp_path):
    (tmp_path / "en.dic").write_text("5\nthe\ncity/pl\ncafé/pl po:noun\nread/unab\nscissor/napl\n", "latin-1")
    assert "en.dic is missing" in expect_failure(
        1, "spell", "--build", "en.dic", "--encoding", "latin1", **options
    )
    (tmp_path / "en.aff").write_text(AFFIXES)
    expect_success("spell", "--build", "en.dic", "--fp-rate", "1e-6", **options)
    correct = "the city cities café cafés read unread readable unreadables scissors"
    misspelled = "citys thes uncity scissor reads pl noun"
    assert expect_success("spell", correct, misspelled, **options) == misspelled + "\n"


@pytest.mark.parametrize(
    ("name", "content", "flags", "expected_error"),
    [
        ("words.json", '["hello", "world"]', [], None),
        ("words.csv", "Word;count\nhello;9\nworld;7\n", [], None),
        ("words.csv", '"","x"\n"1","hello"\n"2","world"\n', [], None),
        ("words.csv", "lemma\nhello\nworld\n", ["--header"], "--header"),
        ("words.txt", "hello,9\nworld,7\n", ["--columns", "word,-"], "2 fields"),
        ("words.txt", '"hello",\n"world",\n', ["--format", "csv", "--no-header"], "trailing comma"),
    ],
)
def test_other_formats(options, tmp_path, name, content, flags, expected_error):
    expect_success("spell", "--build", "-", "--filter", "clean.bf", stdin="hello\nworld\n", **options)
    (tmp_path / name).write_text(content)
    if expected_error:
        assert expected_error in expect_failure(1, "spell", "--build", name, **options)
    expect_success("spell", "--build", name, *flags, **options)
    assert (tmp_path / "words.bf").read_bytes() == (tmp_path / "clean.bf").read_bytes()
