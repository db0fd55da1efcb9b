-- retag: batches, pruning, and resuming after an interruption.
INSERT INTO wordfilter.names VALUES (1, 'Ann Lee'), (2, 'Bob Ray');
CREATE TABLE articles (id date PRIMARY KEY, title text, body text);
CREATE TABLE links (article_id date, person_id bigint);
CREATE INDEX ON links (article_id);
INSERT INTO articles SELECT date '2020-01-01' + i, 'Ann Lee', CASE WHEN i > 6 THEN 'Bob Ray, Ann Lee' END FROM generate_series(1, 10) AS i;
CREATE VIEW counts AS SELECT person_id, count(*) FROM links GROUP BY 1 ORDER BY 1;

CALL wordfilter.retag('articles');
SELECT wordfilter.auto_tag('articles', '{title,body}', 'links');
CALL wordfilter.retag('articles', batch_size => 0);
CALL wordfilter.retag('articles', NULL);

-- The batches before a failure stay, and the next call starts after them, whatever its DateStyle.
ALTER TABLE links ADD CONSTRAINT no_bob CHECK (person_id <> 2);
SET datestyle = 'SQL, DMY';
\set VERBOSITY terse
CALL wordfilter.retag('articles', batch_size => 3);
\set VERBOSITY default
RESET datestyle;
TABLE counts;
ALTER TABLE links DROP CONSTRAINT no_bob;
CALL wordfilter.retag('articles', batch_size => 2);
TABLE counts;

-- If the dictionary has changed, the next call starts over.
DELETE FROM links;
ALTER TABLE links ADD CONSTRAINT no_bob CHECK (person_id <> 2);
\set VERBOSITY terse
CALL wordfilter.retag('articles', batch_size => 3);
\set VERBOSITY default
ALTER TABLE links DROP CONSTRAINT no_bob;
INSERT INTO wordfilter.names VALUES (4, 'Ann Lee');
CALL wordfilter.retag('articles', batch_size => 6);
TABLE counts;
DELETE FROM wordfilter.names WHERE id = 4;
DELETE FROM links WHERE person_id = 4;

-- Only prune removes links: all that the text doesn't give.
INSERT INTO links VALUES ('2020-01-02', 99);
UPDATE wordfilter.names SET id = 3 WHERE id = 2;
CALL wordfilter.retag('articles');
TABLE counts;
DO $$ BEGIN CALL wordfilter.retag('articles', prune => true, batch_size => 6); END $$;
TABLE counts;

-- Inside a transaction it commits nothing.
DELETE FROM links;
BEGIN;
CALL wordfilter.retag('articles', batch_size => 6);
ROLLBACK;
TABLE counts;

-- With two links tables, one that was finished is not done again.
CREATE TABLE mentions (article_id date, person_id bigint CONSTRAINT nobody CHECK (false), UNIQUE (article_id, person_id));
SELECT wordfilter.auto_tag('articles', 'body', 'mentions');
\set VERBOSITY terse
CALL wordfilter.retag('articles');
ALTER TABLE mentions DROP CONSTRAINT nobody;
CALL wordfilter.retag('articles');
SELECT count(*) FROM wordfilter.retag_progress;

-- Dropping the table deletes the progress of an unfinished run.
DELETE FROM mentions;
ALTER TABLE mentions ADD CONSTRAINT nobody CHECK (false);
CALL wordfilter.retag('articles');
SELECT count(*) FROM wordfilter.retag_progress;
DROP VIEW counts;
DROP TABLE articles, links, mentions;
SELECT count(*) FROM wordfilter.retag_progress;

-- Keys that are equal are one article, whatever their representation.
CREATE TABLE articles AS SELECT 1.0 AS id, 'nobody' AS body;
CREATE TABLE links AS SELECT 1.00 AS article_id, 1 AS person_id;
CREATE INDEX ON links (article_id);
SELECT wordfilter.auto_tag('articles', 'body', 'links');
CALL wordfilter.retag('articles', prune => true);
DROP TABLE articles, links;

-- Both procedures reach every row once, whatever the key's type and the session's settings.
CREATE TYPE pair AS (a int, b text);
CREATE PROCEDURE check_key_type(key_type text, expression text) LANGUAGE plpgsql AS $$
DECLARE
    link_count int;
    censored_count int;
BEGIN
    SET LOCAL client_min_messages = warning;
    EXECUTE format('CREATE TABLE articles (id %1$s PRIMARY KEY, body text, comment text);
                    CREATE TABLE links (article_id %1$s, person_id int);
                    INSERT INTO articles SELECT %2$s, ''Ann Lee'', ''shit'' FROM generate_series(1, 9) AS i',
                   key_type, expression);
    PERFORM wordfilter.auto_tag('articles', 'body', 'links'), wordfilter.auto_censor('articles', 'comment');
    CALL wordfilter.retag('articles', batch_size => 2);
    CALL wordfilter.recensor('articles', 2);
    SELECT count(*) INTO link_count FROM links;
    SELECT count(*) INTO censored_count FROM articles WHERE comment = '****';
    RAISE WARNING '%: % links, % censored', key_type, link_count, censored_count;
    DROP TABLE articles, links;
END
$$;
SET statement_timeout = '1min';
SET extra_float_digits = -3;
SET datestyle = 'Postgres, DMY';
SET timezone = 'Asia/Kolkata';
SET intervalstyle = sql_standard;
SET array_nulls = off;
BEGIN;
CALL check_key_type('pair', $$(i / 2, CASE WHEN i % 2 = 0 THEN 'a, "b"' END)::pair$$);
CALL check_key_type('text[]', $$ARRAY[CASE WHEN i > 3 THEN 'NULL' END, i::text]$$);
CALL check_key_type('float8', '1 + i * 1e-15::float8');
CALL check_key_type('float4', $$CASE i WHEN 8 THEN 'Infinity' WHEN 9 THEN 'NaN' ELSE 1 + i * 1e-6::float8 END$$);
CALL check_key_type('timestamptz', $$'2020-01-02 00:00+00'::timestamptz + i * interval '1 hour'$$);
CALL check_key_type('interval', $$make_interval(days => -1, hours => i)$$);
CALL check_key_type('jsonb', 'to_jsonb(i::text)');
CALL check_key_type('bytea', 'int4send(i)');
COMMIT;
RESET ALL;
DROP PROCEDURE check_key_type;
DROP TYPE pair;
TRUNCATE wordfilter.names;
