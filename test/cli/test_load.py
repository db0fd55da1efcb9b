"""load: file formats, layout detection and errors."""

import json

import pytest
from harness import expect_failure, expect_success, run_program, run_sql

pytestmark = pytest.mark.usefixtures("database")

PEOPLE = ["1|Ada Lovelace", "2|Gore, Al", '3|Zoë "Z" O\'Neil\\']
OBJECTS = [{"Name": name, "id": int(key)} for key, name in (person.split("|") for person in PEOPLE)]
CLEAN = 'id,name\n1,Ada Lovelace\n2,"Gore, Al"\n3,"Zoë ""Z"" O\'Neil\\"\n'
WITH_SEMICOLONS = 'id;name\n1;Ada Lovelace\n2;Gore, Al\n3;Zoë "Z" O\'Neil\\\n'


@pytest.fixture
def write_file(tmp_path):
    def write(content, name="file.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def select_people():
    return run_sql("SELECT id, name FROM wordfilter.names ORDER BY id")


def select_terms(table="wordfilter.profanity"):
    return run_sql(f'SELECT term FROM {table} ORDER BY term COLLATE "C"')


def test_csv_files(write_file):
    for name, content in {
        "clean.csv": CLEAN,
        "WINDOWS.CSV": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        "old-mac.csv": CLEAN.replace("\n", "\r"),
        "no-last-newline.csv": CLEAN.strip(),
        "semicolons.csv": WITH_SEMICOLONS,
        "bars.csv": WITH_SEMICOLONS.replace(";", "|"),
        "unicode-text.txt": WITH_SEMICOLONS.replace(";", "\t").encode("utf-16"),
        "separator-line.csv": "sep=;\n" + WITH_SEMICOLONS,
        "title.csv": "People, as of May\nName list,\n\n" + CLEAN,
        "blank-rows.csv": "\n,\n" + CLEAN.replace("\n", "\n \n,\n"),
        "spaces.csv": WITH_SEMICOLONS.replace(";", " ; ").replace("id ; name", " ID ; Name "),
        "empty-columns.csv": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
        "swapped.csv": 'name;id\nAda Lovelace;1\nGore, Al;2\nZoë "Z" O\'Neil\\;3\n',
        "extra-column.csv": "".join(f"{line},Notes\n" for line in CLEAN.splitlines()),
        "pandas.csv": CLEAN.replace("1,", "1.0,"),
        "pandas-index.csv": ',id,name\n0,1,Ada Lovelace\n1,2,"Gore, Al"\n2,3,"Zoë ""Z"" O\'Neil\\"\n',
        "r.csv": '"","id","name"\n"1",1,"Ada Lovelace"\n"2",2,"Gore, Al"\n"3",3,"Zoë ""Z"" O\'Neil\\"\n',
        "objects.json": json.dumps(OBJECTS, indent=2).encode("utf-8-sig"),
        "wrapped.json": json.dumps({"version": 1, "people": OBJECTS}),
        "lines.txt": "\n".join(map(json.dumps, OBJECTS)),
        "no-header.csv": CLEAN.removeprefix("id,name\n"),
        "no-header.txt": CLEAN.removeprefix("id,name\n"),
        "no-header.tsv": WITH_SEMICOLONS.removeprefix("id;name\n").replace(";", "\t"),
    }.items():
        output = expect_success("load", "wordfilter.names", write_file(content, name), "--replace")
        assert (output, select_people()) == ("loaded 3 rows into wordfilter.names\n", PEOPLE), name


def test_word_lists(write_file):
    words = ["#tag", "Gore, Al", "\\N", "name", "zoë"]
    for name, content in {
        "clean": "\n".join(words) + "\n",
        "windows.txt": "\r\n".join(words).encode("utf-8-sig"),
        "old-mac.txt": "\r".join(words),
        "notepad.txt": "\r\n".join(words).encode("utf-16"),
        "untidy.txt": "# My words\n\n" + "\u00a0\t\n\n  ".join(words),
        "array.json": json.dumps(words),
        "array.txt": json.dumps([*words, "", None], indent=1),
        "series.csv": ',0\n0,#tag\n1,"Gore, Al"\n2,\\N\n3,name\n4,zoë\n',
        "word-processor.dic": "\r\n".join(words).encode("utf-16"),
        "one-column.csv": '#tag\n"Gore, Al"\n\\N\nname\nzoë\n',
        "with-header.csv": 'Word\n#tag\n"Gore, Al"\n\\N\nname\nzoë\n',
        "with-title.csv": 'My words\n\nterm\n#tag\n"Gore, Al"\n\\N\nname\nzoë\n',
    }.items():
        expect_success("load", "wordfilter.profanity", write_file(content, name), "--replace")
        assert select_terms() == words, name


def test_list_terms_may_contain_separators(write_file):
    for words in (["Gore, Al", "Lovelace, Ada"], ["term", "word"]):
        expect_success("load", "wordfilter.profanity", "-", "--replace", stdin="\n".join(words))
        assert select_terms() == words
    expect_success(
        "load", "wordfilter.profanity", write_file("# a\nb\tc,1\n"), "--replace", "--format", "list"
    )
    assert select_terms() == ["# a", "b\tc,1"]


def test_unescaped_quotes(write_file):
    expect_success(
        "load", "wordfilter.names", write_file('1,"Weird Al" Yankovic\n2,Ann "B"\n3,"C, D"\n4,"E" F')
    )
    assert select_people() == ['1|"Weird Al" Yankovic', '2|Ann "B"', "3|C, D", '4|"E" F']
    expect_success("load", "wordfilter.names", write_file('1\t"A\n2\tB"\n', "file.tsv"), "--replace")
    assert select_people() == ['1|"A', '2|B"']


def test_empty_fields_take_defaults(write_file):
    run_sql("""CREATE TABLE custom (id serial PRIMARY KEY, term text, severity int NOT NULL DEFAULT 2,
                                  category text, allow boolean NOT NULL DEFAULT false);
               SELECT wordfilter.register('custom', 'term');""")
    expect_success(
        "load", "custom", write_file('term,severity,category,allow\na,1,"x\ny",\nb,,,TRUE\nc,3,,no\n')
    )
    expect_success("load", "custom", write_file("d,1\n"))
    assert run_sql("SELECT term, severity, to_json(category), allow FROM custom ORDER BY term") == [
        'a|1|"x\\ny"|f',
        "b|2||t",
        "c|3||f",
        "d|1||f",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,a\n\nx,b\n", 'line 4: invalid input syntax for type bigint: "x"'),
        ('Title\nid,name\n1,"a\nb"\n2.5,c\n', "line 5: invalid input syntax"),
        ("id,name\n1,a\n,b\n", "line 3: has no id"),
        ("id,name\n1,a\n2,Gore, Al\n", "line 3: has 3 fields, not 2"),
        ("id,name\n1,a\n2\n", "line 3: has 1 field, not 2"),
        ("id,name\n1,a\n2,\n", "line 3: has no term"),
        ('id,name\n1,a\n2,"b\n3,c\n', "line 3: a quoted field is not closed"),
        ('id,name\n1,a\n2,"b\n3,"c"\n', "line 3: a quoted field is not closed"),
        ('id,name\n1,"a\n2,b"\n', "line 2: a quoted term spans several rows"),
        ("number,name\n1,a\n", 'line 1: wordfilter.names has no column "number", but has id, name'),
        ("id\n1\n", 'line 1: the header lacks the column "name"'),
        ("id,name,Name\n1,a,b\n", 'line 1: two fields map to the column "name"'),
        (",id,name\nx,1,a\n", "line 2: field 1 has no name"),
        ("number,person\n1,a\n", 'line 1: "person" may be a heading'),
        ("1,a,b\n", "line 1: has 3 fields, and no header"),
        (b"id,name\n1,a\n2,Zo\xeb\n", "line 3: not valid UTF-8"),
        ("id,name\n1,a\n".encode("utf-16-le"), "line 1: has a NUL byte"),
        ("id,name\n1,a\n".encode("utf-16") + b"\x00\xd8a\x00", "line 3: not valid UTF-16"),
        ("id,name\n", "would empty the dictionary"),
    ],
)
def test_invalid_line_is_reported_and_rolls_back(write_file, content, message):
    run_sql("INSERT INTO wordfilter.names VALUES (9, 'kept')")
    assert message in expect_failure(1, "load", "wordfilter.names", write_file(content), "--replace")
    assert select_people() == ["9|kept"]


def test_ambiguous_files_are_rejected(write_file):
    for name, content, message in [
        ("list.txt", "a\nb\t12\n", "line 2: has a tab"),
        ("list.txt", "a,b,c\n", "line 1: "),
        ("list.txt", "a,\nb,\nc\n", "line 1: has a trailing comma"),
        ("list.txt", '"a"\n"b"\n', "line 1: is in quotes"),
        ("list.txt", "'a'\n'b'\n", "line 1: is in quotes"),
        ("list.txt", "a,912\nb,1\n", 'line 1: invalid value 912 for column "severity"'),
        ("list.txt", "text,count\na,3\nb,1\n", "line 2: has a count"),
        ("list.txt", "the 912\nof 77\n", "line 1: has a count"),
        ("list.txt", "- a\n- b\n", "line 1: starts with a bullet"),
        ("list.txt", 'a\n"Ada"@en\n', "line 2: has a language tag"),
        ("list.tsv", 'id\tterm\n1\t"Ada"@en-GB\n', "line 2: has a language tag"),
        ("list.txt", "2\ncat/S\ndog/S\n", "Hunspell"),
        ("list.txt", '["a",\n"b",\n]', "not valid JSON"),
        ("list.json", "NOAUTH Authentication required.\n", "not valid JSON"),
        ("list.json", '{"en": ["a"], "de": ["b"]}', "not an array of terms"),
        ("list.json", '["a", ["b"]]', "item 2: is not a string"),
        ("list.json", '["a\\u0000"]', "item 1: has a NUL"),
        ("list.json", "[" * 100_000 + "]" * 100_000, "item 1: is not a string"),
        ("list.json", '[{"term": "a"}, {"term": "b", "severity": "x"}]', "item 2: invalid input syntax"),
        ("list.csv", "term,allowed\na,true\n", 'no column "allowed"'),
        ("list.csv", "word_id,term\n1,a\n", 'no column "word_id"'),
        ("list.csv", "My words\nterm\na\n", "line 2: this may be a header"),
    ]:
        assert message in expect_failure(1, "load", "wordfilter.profanity", write_file(content, name))
    assert select_terms() == []


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("text,rating\nfrak,3\n", ["--columns", "term,-"]),
        ("itemLabel\nfrak\n", []),
        ("Full Name\nfrak\n", []),
        ("id,full_name\n7,frak\n", []),
        ("?label\nfrak\n", []),
        ("Слово\nfrak\n", []),
        ("0\nfrak\n", []),
    ],
)
def test_an_unknown_heading_is_never_a_term(write_file, content, options):
    command = ["load", "wordfilter.profanity", write_file(content), *options]
    assert "--header or --no-header" in expect_failure(1, *command)
    expect_success(*command, "--header")
    assert select_terms() == ["frak"]


def test_header_options(write_file):
    expect_success("load", "wordfilter.profanity", write_file("term\nfrak\n"), "--no-header")
    assert select_terms() == ["frak", "term"]
    expect_success(
        "load", "wordfilter.profanity", "-", "--header", "--replace", stdin="Full Name\nGore, Al\n"
    )
    assert select_terms() == ["Gore, Al"]


def test_missing_values_of_r_and_the_stems_of_hunspell(write_file):
    expect_success(
        "load", "wordfilter.profanity", write_file('"","term","severity","allow"\n"1","NA",NA,TRUE\n')
    )
    assert run_sql("SELECT term, severity, allow FROM wordfilter.profanity") == ["NA|2|t"]
    expect_success(
        "load", "wordfilter.profanity", write_file("2\ncat/SM\nand\\/or po:conj\n", "en.dic"), "--replace"
    )
    assert select_terms() == ["and/or", "cat"]


def test_layout_options(write_file):
    file = write_file("Export\nnumber,born,person\n1,1815,Zoë\n".encode("cp1252"))
    expect_success(
        "load",
        "wordfilter.names",
        "--columns",
        "id,-,name",
        file,
        "--skip",
        "2",
        "--encoding",
        "windows-1252",
    )
    assert select_people() == ["1|Zoë"]
    assert 'no column "nome"' in expect_failure(
        2, "load", "wordfilter.names", write_file("1,a"), "--columns", "id,nome"
    )


def test_user_defined_table(write_file):
    run_sql("""CREATE TABLE "People 2" ("Key" int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone int,
                                        full_name text, aliases text[]);
               ALTER TABLE "People 2" DROP gone;
               SELECT wordfilter.register('"People 2"', ARRAY['full_name', 'aliases']);""")
    expect_success(
        "load", '"People 2"', write_file('key,Full Name,aliases\n1,Ada,"{A,B}"\n2,,"Gore, ""Al"""\n')
    )
    expect_success("load", '"People 2"', "-", stdin="Alan\n")
    assert run_sql('TABLE "People 2" ORDER BY 1') == ["1|Ada|{A,B}", '2||{"Gore, \\"Al\\""}', "3|Alan|"]
    assert "line 4: duplicate key" in expect_failure(
        1, "load", '"People 2"', write_file("key,name\n7,a\n\n1,b\n8,c\n")
    )


def test_a_list_for_a_table_with_keys():
    assert "no key" in run_program("load", "wordfilter.names", "-", stdin="Ada Lovelace")[2]
    assert expect_success("names", stdin="Ada Lovelace") == "1\t\tAda Lovelace\t1\t12\tAda Lovelace\n"
    run_sql("TRUNCATE wordfilter.names; ALTER TABLE wordfilter.names ALTER id SET NOT NULL")
    assert 'no column "id"' in expect_failure(1, "load", "wordfilter.names", "-", stdin="Ada Lovelace")


def test_progress_and_a_late_bad_line(write_file):
    rows = "id,name\n" + "".join(f"{n},name {n}\n" for n in range(50_000))
    assert "line 50002: " in expect_failure(1, "load", "wordfilter.names", write_file(rows + "x,y\n"))
    code, output, progress = run_program("load", "wordfilter.names", write_file(rows))
    assert (code, output) == (0, "loaded 50000 rows into wordfilter.names\n")
    assert len(progress.splitlines()) == 10
    assert progress.endswith("100%\n")
    assert run_sql("SELECT count(*) FROM wordfilter.names") == ["50000"]


def test_create(write_file):
    run_sql("CREATE TABLE plain (term text)")
    assert "is not a dictionary" in expect_failure(1, "load", "plain", "-", stdin="a")
    assert "does not exist" in expect_failure(1, "load", "brands", "-", stdin="a")
    assert "line 2" in expect_failure(
        1, "load", "brands", write_file("term,severity\na,x"), "--create", "words"
    )
    assert run_sql("SELECT to_regclass('brands') IS NULL") == ["t"]
    for term in "ab":
        expect_success("load", "brands", "-", "--create", "words", stdin=term)
    assert select_terms("brands") == ["a", "b"]


def test_collection_keywords_are_deduplicated():
    expect_success("add", "he")
    assert expect_success("load", "default", "-", stdin="HE\nShe\nshe\n") == 'loaded 1 row into "default"\n'
    assert expect_success("find", "she") == '{"matches":["she","he"]}\n'
