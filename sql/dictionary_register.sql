-- Registering: columns, keys, settings and what is refused.
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
CREATE SCHEMA registering;
SET search_path = registering, public;
CREATE VIEW listed AS SELECT dictionary, mode, terms, term_columns, key_column, case_sensitive, prefixes, problem
  FROM wordfilter.dictionaries WHERE pg_table_is_visible(dictionary) ORDER BY dictionary::text;

SELECT dictionary, mode, term_columns, key_column, include_builtin, image_bytes > 0
FROM wordfilter.dictionaries WHERE dictionary::text LIKE 'wordfilter.%' ORDER BY dictionary::text;

-- One name, an array and an array literal; a second call replaces the settings.
CREATE DOMAIN alias AS varchar(40);
CREATE TABLE people (id int PRIMARY KEY, name text, aliases alias[], code char(8), born date);
INSERT INTO people VALUES (1, 'Ada Byron', '{Ada Lovelace,NULL,""}', 'AB'), (2, NULL, NULL, NULL), (3, ' ?! ', '{}', NULL);
SELECT * FROM find_terms('Ada Byron', 'people');
SELECT wordfilter.register('people', 'name');
TABLE listed;
SELECT wordfilter.register('people', ARRAY['name', 'aliases', 'name']);
TABLE listed;
SELECT wordfilter.register('people', '{aliases,code}', case_sensitive => true, prefixes => '{von,"d''"}');
TABLE listed;
SELECT key, term FROM find_terms('Ada Byron, Ada Lovelace, ada lovelace, AB', 'people');
SELECT wordfilter.register('people', 'name', prefixes => '{}');
TABLE listed;
SELECT wordfilter.warm('people');

-- A failed call leaves the settings as they were.
SELECT wordfilter.register('people', 'nom');
SELECT wordfilter.register('people', 'born');
SELECT wordfilter.register('people', 'ctid');
SELECT wordfilter.register('people', 'name', 'nobody');
SELECT wordfilter.register('people', 'name', mode => 'fuzzy');
SELECT wordfilter.register('people', '{}');
SELECT wordfilter.register('people', '{name,NULL}');
SELECT wordfilter.register('people', NULL);
SELECT wordfilter.register('people', 'name', case_sensitive => NULL);
SELECT wordfilter.register('people', 'name', prefixes => '{NULL}');
SELECT wordfilter.register(NULL, 'name');
SELECT wordfilter.warm(NULL);
SELECT has_terms('x', 4000000000::oid::regclass);
TABLE listed;

SELECT wordfilter.unregister('people');
SELECT wordfilter.unregister('people');
SELECT has_terms('Ada Byron', 'people');
SELECT count(*), (SELECT count(*) FROM pg_trigger WHERE tgrelid = 'people'::regclass) FROM people;

-- An aliases table must name its key.
CREATE TABLE aliases (id serial PRIMARY KEY, person_id int REFERENCES people ON DELETE CASCADE, alias text);
CREATE INDEX ON aliases (person_id);
SELECT wordfilter.register('aliases', 'alias');
SELECT wordfilter.register('aliases', 'alias', 'person_id');
INSERT INTO aliases (person_id, alias) VALUES (1, 'Ada'), (1, 'Countess'), (2, 'Ada');
SELECT person_id, name FROM find_names('Countess Ada', 'aliases');
DELETE FROM people WHERE id = 1;
SELECT person_id, name FROM find_names('Countess Ada', 'aliases');

-- Tables whose changes cannot be tracked.
CREATE VIEW a_view AS TABLE people;
CREATE MATERIALIZED VIEW a_copy AS TABLE people;
CREATE UNLOGGED TABLE unlogged (name text);
CREATE TEMP TABLE temporary (name text);
CREATE TABLE parent (name text);
CREATE TABLE child () INHERITS (parent);
SELECT wordfilter.register('a_view', 'name');
SELECT wordfilter.register('a_copy', 'name');
SELECT wordfilter.register('unlogged', 'name');
SELECT wordfilter.register('temporary', 'name');
SELECT wordfilter.register('parent', 'name');
SELECT wordfilter.register('people_pkey', 'name');
DROP TABLE temporary;

-- severity, category and allow count in every mode, if they have the right types.
CREATE TABLE prizes (term text, severity smallint, category varchar, allow boolean);
INSERT INTO prizes VALUES ('Mark Twain', 9, 'writer', NULL), ('Mark Twain Prize', NULL, NULL, true), ('Pulitzer', -1, NULL, false);
SELECT wordfilter.register('prizes', 'term');
SELECT * FROM find_terms('Mark Twain won no Mark Twain Prize or Pulitzer', 'prizes');
CREATE TABLE products (term text, category int);
INSERT INTO products VALUES ('Anvil', 7);
SELECT wordfilter.register('products', 'term');
SELECT * FROM find_terms('an anvil', 'products');

-- Keys of any type: two rows are in the image, and then one is edited and one added.
CREATE TYPE colour AS ENUM ('red', 'green', 'blue');
CREATE TYPE pair AS (number int, word text);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE FUNCTION try_keys(type text, VARIADIC keys text[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE keyed (key %s, term text); CREATE INDEX ON keyed (key)', type);
  PERFORM wordfilter.register('keyed'::text::regclass, 'term', 'key');
  EXECUTE format($q$INSERT INTO keyed VALUES (%L, 'a'), (%L, 'b')$q$, keys[1], keys[2]);
  PERFORM wordfilter.warm('keyed'::text::regclass);
  UPDATE keyed SET term = 'd' WHERE term = 'b';
  EXECUTE format($q$INSERT INTO keyed VALUES (%L, 'c')$q$, keys[3]);
  SELECT string_agg(term || '=' || coalesce(left(key, 40), 'NULL'), ' ') INTO type
  FROM find_terms('a b c d', 'keyed'::text::regclass);
  DROP TABLE keyed;
  RETURN type;
END $$;
SELECT try_keys('smallint', '-32768', '0', '32767');
SELECT try_keys('int', '127', '128', '-129');
SELECT try_keys('bigint', '-9223372036854775808', '9223372036854775807', '-1');
SELECT try_keys('positive', '1', '2', '2147483647');
SELECT try_keys('oid', '0', '4294967295', '2147483648');
SELECT try_keys('int', NULL, NULL, '1');
SELECT try_keys('text', '', 'é', repeat('long', 600));
SELECT try_keys('varchar(5)', 'x', 'X', 'x ');
SELECT try_keys('char(3)', 'x', 'y', 'x ');
SELECT try_keys('numeric', '1.0', '1.00', '1');
SELECT try_keys('float8', '0', '-0', 'NaN');
SELECT try_keys('real', '-1.5', '2', 'Infinity');
SELECT try_keys('uuid', repeat('0', 32), repeat('f', 32), repeat('1', 32));
SELECT try_keys('name', 'x', 'y', 'z');
SELECT try_keys('boolean', 'f', 't', 'f');
SELECT try_keys('colour', 'red', 'green', 'blue');
SELECT try_keys('pair', '(1,x)', '(2,)', '(1,y)');
SELECT try_keys('int[]', '{}', '{1,2}', '{NULL}');
SELECT try_keys('jsonb', '{"a": 1}', '[]', 'null');

-- Equal keys count once, however they are spelt.
CREATE TABLE versions (key numeric, term text);
INSERT INTO versions VALUES (10, 'x'), (9.0, 'x'), (9.00, 'x');
SELECT wordfilter.register('versions', 'term', 'key');
SELECT key::numeric::int FROM find_terms('x', 'versions');

-- create_dictionary reads its name as SQL does.
SELECT wordfilter.create_dictionary('Plain');
SELECT wordfilter.create_dictionary('registering."Odd ""name""; --"', 'substring', true);
SELECT wordfilter.create_dictionary('plain');
SELECT wordfilter.create_dictionary('other', 'fuzzy');
SELECT wordfilter.create_dictionary(NULL);
INSERT INTO plain (term) VALUES ('frak'), (NULL), ('');
INSERT INTO plain (term, severity) VALUES ('frell', 4);
INSERT INTO "Odd ""name""; --" (term) VALUES ('He');
SELECT censor('fr4k, shit', 'plain'), censor('Here here', '"Odd ""name""; --"');

-- Odd column names.
CREATE TABLE odd ("it's \ key=x" int PRIMARY KEY, "{a,b" text);
INSERT INTO odd VALUES (5, 'five');
SELECT wordfilter.register('odd', '{a,b');
SELECT person_id FROM find_names('five', 'odd');

-- More dictionaries than a connection keeps open.
CREATE TABLE tenants AS SELECT n, wordfilter.create_dictionary('tenant_' || n, 'words') AS words FROM generate_series(1, 70) n;
\set ECHO none
SELECT format('INSERT INTO %s (term) VALUES (%L)', words, 'w' || n) FROM tenants \gexec
\set ECHO all
SELECT count(*) FILTER (WHERE has_terms('w' || n, words)), count(*) FILTER (WHERE has_terms('w' || n + 1, words))
FROM tenants, generate_series(1, 2);

SET client_min_messages = warning;
DROP SCHEMA registering CASCADE;
