-- A statement matches exactly the rows that it would SELECT, including the changes of its own transaction.
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
CREATE SCHEMA editing;
SET search_path = editing, public;
CREATE TABLE people (id int PRIMARY KEY, name text, note text);
SELECT wordfilter.register('people', 'name');
CREATE FUNCTION get_matches(dictionary regclass = 'people') RETURNS text STABLE PARALLEL SAFE
  RETURN (SELECT coalesce(string_agg(concat(key, ':', term), ' '), '-')
          FROM find_terms('Ann, Bob, Cy, Di, Ed, Ann Lee', dictionary));
CREATE FUNCTION count_records() RETURNS bigint STABLE
  RETURN (SELECT count(*) FROM wordfilter.change_log WHERE dictionary = 'people'::regclass);

SELECT get_matches();
INSERT INTO people VALUES (1, 'Ann'), (2, 'Ann Lee');
SELECT get_matches();
-- Deleting a long name reveals the shorter one inside it.
DELETE FROM people WHERE id = 2;
SELECT get_matches();
UPDATE people SET id = 3, name = 'Bob';
SELECT get_matches();
COPY people (id, name) FROM STDIN;
4	Cy
5	Di
\.
SELECT get_matches();
MERGE INTO people USING (VALUES (3, NULL), (4, 'Ed'), (6, 'Bob')) AS new (id, name) ON people.id = new.id
  WHEN MATCHED AND new.name IS NULL THEN DELETE
  WHEN MATCHED THEN UPDATE SET name = new.name
  WHEN NOT MATCHED THEN INSERT VALUES (new.id, new.name);
SELECT get_matches();
INSERT INTO people VALUES (4, 'Cy'), (7, 'Ed') ON CONFLICT (id) DO UPDATE SET name = excluded.name;
SELECT get_matches(), terms FROM wordfilter.dictionaries WHERE dictionary = 'people'::regclass;

-- Other columns, and unchanged values, write no record.
SELECT count_records() AS before \gset
UPDATE people SET note = 'x', name = name;
SELECT count_records() - :before;

-- Savepoints.
BEGIN;
DELETE FROM people WHERE id > 4;
SAVEPOINT one;
UPDATE people SET name = 'Ann';
SELECT get_matches();
SAVEPOINT two;
TRUNCATE people;
SELECT get_matches();
ROLLBACK TO two;
SELECT get_matches();
ROLLBACK TO one;
SELECT get_matches();
ROLLBACK;
SELECT get_matches();

-- A second TRUNCATE in a transaction keeps the table's storage.
BEGIN;
TRUNCATE people;
INSERT INTO people VALUES (1, 'Ann');
SELECT get_matches();
TRUNCATE people;
SELECT get_matches();
INSERT INTO people VALUES (2, 'Bob');
COMMIT;
SELECT get_matches();

-- A cursor keeps the rows of its DECLARE, also through a bulk load.
BEGIN;
DECLARE early CURSOR FOR SELECT get_matches() FROM generate_series(1, 3);
INSERT INTO people VALUES (3, 'Cy');
DECLARE late CURSOR WITH HOLD FOR SELECT get_matches() FROM generate_series(1, 3);
SELECT get_matches();
FETCH early;
FETCH late;
INSERT INTO people SELECT n, CASE n WHEN 5000 THEN 'Di' END FROM generate_series(100, 5000) n;
FETCH early;
SELECT get_matches();
FETCH late;
COMMIT;
FETCH late;
CLOSE late;
SELECT get_matches(), count_records() < 20 AS bulk_load_left_few_records;

-- A statement doesn't see its own changes, and a volatile function inside it sees those made so far.
TRUNCATE people;
CREATE FUNCTION get_latest_matches() RETURNS text VOLATILE LANGUAGE plpgsql AS 'BEGIN RETURN get_matches(); END';
INSERT INTO people VALUES (1, 'Ann'), (2, 'Bob'), (3, 'Cy') RETURNING get_matches(), get_latest_matches();
WITH gone AS (DELETE FROM people RETURNING id) SELECT count(*), get_matches() FROM gone;

-- The same past the point where a command stops logging keys, and in triggers.
CREATE FUNCTION check_count() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  ASSERT (SELECT (SELECT count(*) FROM find_terms('Ed', 'people')) = count(*) FROM people WHERE name = 'Ed');
  RETURN NEW;
END $$;
CREATE TRIGGER a BEFORE INSERT ON people FOR EACH ROW WHEN (NEW.id % 97 = 0) EXECUTE FUNCTION check_count();
CREATE TRIGGER b AFTER INSERT ON people FOR EACH ROW WHEN (NEW.id % 97 = 0) EXECUTE FUNCTION check_count();
INSERT INTO people SELECT n, 'Ed' FROM generate_series(1, 3000) n;
SELECT count(*) FROM find_terms('Ed', 'people');
DROP TRIGGER a ON people;
DROP TRIGGER b ON people;

-- A loop of edits, some of them undone, then one of commits. The log stays short.
TRUNCATE people;
DO $$
BEGIN
  FOR n IN 1..2500 LOOP
    BEGIN
      INSERT INTO people VALUES (n, 'w' || n);
      ASSERT has_terms('w' || n, 'people');
      PERFORM 1 / (n % 10);
    EXCEPTION WHEN division_by_zero THEN
      ASSERT NOT has_terms('w' || n, 'people');
    END;
  END LOOP;
  FOR n IN 1..2500 LOOP
    DELETE FROM people WHERE id = n AND n > 1;
    COMMIT;
    ASSERT n % 50 <> 49 OR NOT has_terms('w' || n, 'people');
    ASSERT n % 50 <> 49 OR count_records() < 2048;
  END LOOP;
END $$;
SELECT terms FROM wordfilter.dictionaries WHERE dictionary = 'people'::regclass;

-- Parallel workers see the leader's uncommitted changes, small and large.
CREATE TABLE texts WITH (parallel_workers = 2) AS SELECT 'w' || n AS body FROM generate_series(1, 3000) n;
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT count(*) FROM texts WHERE has_terms(body, 'people');
INSERT INTO people VALUES (2, 'w2');
SELECT count(*) FROM texts WHERE has_terms(body, 'people');
INSERT INTO people SELECT n, 'w' || n FROM generate_series(3, 2000) n;
SELECT count(*) FROM texts WHERE has_terms(body, 'people');
ROLLBACK;
SELECT count(*) FROM texts WHERE has_terms(body, 'people');

-- Without a key, without an index, and with a key that has too many rows for an overlay.
CREATE TABLE keyless (name text);
CREATE TABLE unindexed (id int, name text);
SELECT wordfilter.register('keyless', 'name'), wordfilter.register('unindexed', 'name', 'id');
SELECT get_matches('keyless'), get_matches('unindexed');
INSERT INTO keyless VALUES ('Bob'), ('Cy');
INSERT INTO unindexed VALUES (1, 'Bob'), (1, 'Cy');
SELECT get_matches('keyless'), get_matches('unindexed');
UPDATE keyless SET name = 'Di' WHERE name = 'Cy';
UPDATE unindexed SET name = 'Di' WHERE name = 'Cy';
SELECT get_matches('keyless'), get_matches('unindexed');
CREATE INDEX ON unindexed (id) WHERE name <> 'Ed';
INSERT INTO unindexed VALUES (2, 'Ed');
SELECT get_matches('unindexed');
CREATE INDEX ON unindexed (id);
INSERT INTO unindexed SELECT 1, 'w' || n FROM generate_series(1, 20000) n;
SELECT get_matches('unindexed');
DELETE FROM unindexed WHERE name = 'Bob';
SELECT get_matches('unindexed');

-- Suggestions follow edits too.
SELECT * FROM suggest_terms('w', 'people');
INSERT INTO people VALUES (0, 'w0');
SELECT * FROM suggest_terms('w', 'people');

-- After many matches, a small dictionary's edits move into its image. Later ones still count.
SELECT wordfilter.register('people', 'name');
SELECT image_bytes AS before FROM wordfilter.dictionaries WHERE dictionary = 'people'::regclass \gset
INSERT INTO people VALUES (10, repeat('long ', 100));
SELECT image_bytes <> :before FROM wordfilter.dictionaries WHERE dictionary = 'people'::regclass;
SELECT count(*) FROM generate_series(1, 20000) n WHERE has_terms('w' || n % 4, 'people');
SELECT image_bytes <> :before FROM wordfilter.dictionaries WHERE dictionary = 'people'::regclass;
DELETE FROM people WHERE id = 0;
SELECT * FROM suggest_terms('w', 'people');

-- SQL cannot write to the log, and a call from outside a trigger logs nothing.
SELECT count_records() AS before \gset
DELETE FROM wordfilter.change_log;
BEGIN;
LOCK people;
SELECT bool_or(wordfilter.log_change(tableoid, ctid, tableoid, ctid)) FROM people;
SELECT wordfilter.log_change(NULL, NULL, 'people'::regclass, '(4294967295,1)'), wordfilter.log_change(0, '(0,1)', NULL, NULL);
COMMIT;
SELECT count_records() - :before;

-- COPY FREEZE, whose rows no longer look like this transaction's.
BEGIN;
TRUNCATE people;
SELECT get_matches();
COPY people (id, name) FROM STDIN (FREEZE);
1	Ann
2	Bob
\.
SELECT get_matches();
UPDATE people SET name = 'Cy' WHERE id = 2;
COMMIT;
SELECT get_matches();

-- Indexes that a user has added to the log are maintained, and not mistaken for its primary key.
BEGIN;
CREATE INDEX by_kind ON wordfilter.change_log (kind);
CREATE INDEX by_length ON wordfilter.change_log (length(key)) WHERE kind = 'k';
INSERT INTO people VALUES (123456789, 'Di');
SELECT get_matches();
SET LOCAL enable_seqscan = off;
SELECT count(*) FROM wordfilter.change_log WHERE kind = 'k' AND length(key) = 4 AND xid = pg_current_xact_id();
ROLLBACK;

-- The settings hold for the rows of the overlay too, and a change to one leads to a new image.
TRUNCATE people;
INSERT INTO people VALUES (1, 'Иван Петров');
CREATE VIEW forms AS
  SELECT find_name_ids('у Ивана Петрова и Олега Сидорова', 'people') AS inflected,
         find_name_ids('Петров, Иван; Сидоров, Олег', 'people') AS short;
TABLE forms;
SELECT wordfilter.register('people', 'name', inflect => '{ru}');
TABLE forms;
INSERT INTO people VALUES (2, 'Олег Сидоров');
TABLE forms;
SELECT wordfilter.register('people', 'name', short_forms => true);
TABLE forms;
UPDATE people SET id = 3 WHERE id = 2;
TABLE forms;

SET client_min_messages = warning;
DROP SCHEMA editing CASCADE;
