"""retag and recensor."""

from harness import expect_failure, run_program, run_sql


def test_backfills_report_progress(database):
    run_sql("""INSERT INTO wordfilter.names VALUES (1, 'Ada Lovelace'), (2, 'Alan Turing');
               CREATE TABLE articles (id int PRIMARY KEY, body text);
               CREATE TABLE links (article_id int, person_id bigint, PRIMARY KEY (article_id, person_id));
               INSERT INTO articles
               SELECT n, 'Ada Lovelace, shit, Alan Turing' FROM generate_series(1, 25) AS n;
               SELECT wordfilter.auto_tag('articles', 'body', 'links');
               SELECT wordfilter.auto_censor('articles', 'body');""")
    assert run_program("retag", "articles", "--keys", "2,3", "--where", "id < 3")[0] == 0
    assert run_sql("SELECT * FROM links ORDER BY 1") == ["1|2", "2|2"]

    quiet_env = {"PGOPTIONS": "-c client_min_messages=error"}
    for command, query, expected in [
        ("retag", "SELECT count(*) FROM links", "50"),
        ("recensor", "SELECT DISTINCT body FROM articles", "Ada Lovelace, ****, Alan Turing"),
    ]:
        code, output, progress = run_program(command, "articles", "--batch-size", "10", env=quiet_env)
        assert (code, output) == (0, f"{command} of articles is done\n")
        assert [line.split("read: ")[1][:2] for line in progress.splitlines()] == ["10", "20", "25"]
        assert run_sql(query) == [expected]
    assert "does not exist" in expect_failure(1, "retag", "absent")
