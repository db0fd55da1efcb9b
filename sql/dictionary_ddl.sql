-- Dictionaries through ALTER TABLE, partitioning and DROP.
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
CREATE SCHEMA altering;
SET search_path = altering, public;
CREATE FUNCTION get_matches(dictionary regclass) RETURNS text STABLE
  RETURN (SELECT coalesce(string_agg(concat_ws(':', key, term, nullif(severity, 2)), ' '), '-')
          FROM find_terms('Ann, Bob, Cy, Di, Ed', dictionary));
CREATE FUNCTION count_leftovers(relid oid) RETURNS bigint
  RETURN (SELECT count(*) FROM wordfilter.change_log WHERE dictionary = relid) +
         (SELECT count(*) FROM pg_ls_dir('base/pgsql_tmp/pgsql_tmp.wordfilter') AS file WHERE file LIKE '%.' || relid || '.%');

CREATE TABLE people (id int PRIMARY KEY, name varchar(20), nickname text);
SELECT wordfilter.register('people', 'name');
INSERT INTO people VALUES (1, 'Ann', 'Ed');
SELECT get_matches('people');

-- Renames, even one that swaps two columns.
ALTER TABLE people RENAME TO folk;
ALTER TABLE folk RENAME name TO full_name;
ALTER TABLE folk RENAME nickname TO name;
ALTER TABLE folk RENAME id TO number;
ALTER TRIGGER wordfilter_dictionary_insert ON folk RENAME TO renamed;
INSERT INTO folk VALUES (2, 'Bob', 'Ed');
SELECT get_matches(dictionary), term_columns, key_column FROM wordfilter.dictionaries WHERE dictionary = 'folk'::regclass;

-- Changes of type, with and without a rewrite.
ALTER TABLE folk ALTER full_name TYPE text;
SELECT get_matches('folk');
ALTER TABLE folk ALTER number TYPE text USING 'no. ' || number, ALTER full_name TYPE text USING replace(full_name, 'Bob', 'Cy');
SELECT get_matches('folk');
INSERT INTO folk VALUES ('no. 3', 'Di');
SELECT get_matches('folk');
VACUUM FULL folk;
SELECT get_matches('folk');

-- severity, category and allow are bound by register, and stay so under any name.
ALTER TABLE folk ADD severity int DEFAULT 3, ADD allow boolean DEFAULT true;
SELECT get_matches('folk');
ALTER TABLE folk DROP allow;
SELECT wordfilter.register('folk', 'full_name');
ALTER TABLE folk RENAME severity TO rank;
SELECT get_matches('folk');
SELECT wordfilter.register('folk', 'full_name');
UPDATE folk SET rank = 1;
SELECT get_matches(dictionary), severity_column, allow_column FROM wordfilter.dictionaries WHERE dictionary = 'folk'::regclass;
ALTER TABLE folk ALTER rank TYPE text;
SELECT get_matches('folk');
-- A dropped column is not read until another is renamed to its name.
ALTER TABLE folk DROP rank, ADD new_rank int DEFAULT 3;
SELECT get_matches('folk');
ALTER TABLE folk RENAME new_rank TO rank;
SELECT get_matches('folk');
ALTER TABLE folk DROP rank;
-- A column that is added under that name is not bound.
SELECT wordfilter.create_dictionary('excepting', 'words');
INSERT INTO excepting (term, allow) VALUES ('Ann', false), ('Bob', true);
ALTER TABLE excepting ADD IF NOT EXISTS allow boolean;
SELECT get_matches('excepting');
ALTER TABLE excepting DROP allow;
ALTER TABLE excepting ADD allow boolean DEFAULT true;
SELECT get_matches('excepting');

-- A table of a type follows the type's attributes.
CREATE TYPE row_of_terms AS (id int, term text, allow boolean);
CREATE TABLE typed OF row_of_terms (PRIMARY KEY (id));
INSERT INTO typed VALUES (1, 'Ann', false), (2, 'Bob', true);
SELECT wordfilter.register('typed', 'term');
ALTER TYPE row_of_terms RENAME ATTRIBUTE term TO word CASCADE;
ALTER TYPE row_of_terms RENAME ATTRIBUTE allow TO permitted CASCADE;
SELECT get_matches('typed');

-- While tracking is broken, matching fails and writing works.
ALTER TABLE folk DISABLE TRIGGER ALL;
DELETE FROM folk WHERE full_name = 'Ann';
SELECT get_matches('folk');
SELECT terms, problem FROM wordfilter.dictionaries WHERE dictionary = 'folk'::regclass;
ALTER TABLE folk ENABLE TRIGGER ALL;
SELECT get_matches('folk');
SET session_replication_role = replica;
DELETE FROM folk WHERE full_name = 'Cy';
RESET session_replication_role;
SELECT get_matches('folk');
ALTER TABLE folk SET UNLOGGED;
SELECT get_matches('folk');
ALTER TABLE folk SET LOGGED;
CREATE TABLE child () INHERITS (folk);
SELECT get_matches('folk');
DROP TABLE child;
ALTER TABLE folk DROP full_name;
INSERT INTO folk VALUES ('no. 4', 'Bob');
SELECT get_matches('folk');
ALTER TABLE folk RENAME name TO full_name;
SELECT get_matches('folk');
DROP TRIGGER wordfilter_dictionary_delete ON folk;
SELECT get_matches('folk');
SELECT wordfilter.register('folk', 'full_name');
SELECT get_matches('folk');

-- A new registration that is rolled back.
BEGIN;
SELECT wordfilter.register('folk', 'number');
SELECT get_matches('folk');
ROLLBACK;
SELECT get_matches('folk');

SELECT count_leftovers('folk'::regclass) > 0;
SELECT wordfilter.unregister('folk');
SELECT count_leftovers('folk'::regclass);

-- Partitions: at two levels, with columns in another order, and written to directly.
CREATE TABLE parts (id int PRIMARY KEY, name text) PARTITION BY RANGE (id);
SELECT wordfilter.register('parts', 'name');
SELECT get_matches('parts');
CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10);
CREATE TABLE high PARTITION OF parts FOR VALUES FROM (10) TO (30) PARTITION BY RANGE (id);
CREATE TABLE teens (name text, id int NOT NULL);
INSERT INTO teens VALUES ('Bob', 12);
INSERT INTO parts VALUES (1, 'Ann');
SELECT get_matches('parts');
ALTER TABLE high ATTACH PARTITION teens FOR VALUES FROM (10) TO (20);
SELECT get_matches('parts');
INSERT INTO teens VALUES ('Cy', 13);
SELECT get_matches('parts');
CREATE TABLE mentions (id int REFERENCES parts ON UPDATE CASCADE);
INSERT INTO mentions VALUES (1);
UPDATE parts SET id = 11 WHERE id = 1;
UPDATE parts SET id = 3 WHERE id = 13;
DROP TABLE mentions;
ALTER TABLE parts RENAME name TO label;
UPDATE teens SET label = 'Di' WHERE id = 12;
SELECT get_matches('parts');
SELECT get_matches('low');
SELECT wordfilter.register('low', 'label');
SELECT wordfilter.unregister('low');
BEGIN;
TRUNCATE low;
SELECT get_matches('parts');
INSERT INTO low VALUES (5, 'Ed');
SELECT get_matches('parts');
TRUNCATE low;
SELECT get_matches('parts');
ROLLBACK;
ALTER TABLE teens DISABLE TRIGGER USER;
DELETE FROM teens WHERE id = 11;
SELECT get_matches('parts');
ALTER TABLE teens ENABLE TRIGGER USER;
SELECT get_matches('parts');
ALTER TABLE high DETACH PARTITION teens;
UPDATE teens SET label = 'Ed';
SELECT get_matches('parts');
ALTER TABLE high ATTACH PARTITION teens FOR VALUES FROM (10) TO (20);
SELECT get_matches('parts');
CREATE UNLOGGED TABLE twenties PARTITION OF high FOR VALUES FROM (20) TO (30);
SELECT get_matches('parts');
DROP TABLE twenties, low;
SELECT get_matches('parts');

SELECT 'parts'::regclass::oid AS dropped \gset
BEGIN;
INSERT INTO parts VALUES (15, 'Ann');
DROP TABLE parts;
COMMIT;
SELECT count_leftovers(:dropped);

-- The next build removes the image of a dictionary whose creation was rolled back.
BEGIN;
SELECT wordfilter.create_dictionary('undone', 'words')::oid AS undone \gset
SELECT get_matches('undone');
ROLLBACK;
SELECT wordfilter.register('folk', 'full_name');
SELECT get_matches('folk');
SELECT count_leftovers(:undone);

SET client_min_messages = warning;
DROP SCHEMA altering CASCADE;
