-- One table with shared rows and each tenant's own.
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
CREATE SCHEMA scoping;
SET search_path = scoping, public;
CREATE TABLE words (id serial PRIMARY KEY, tenant int, term text, allow boolean DEFAULT false);
INSERT INTO words (tenant, term, allow)
  VALUES (NULL, 'frak', false), (1, 'smeg', false), (2, 'frak', true), (2, 'damn', true);
SELECT wordfilter.register('words', 'term', 'id', 'profanity', include_builtin => true, scope_column => 'tenant');
CREATE VIEW censored AS
  SELECT string_agg(censor('damn frak smeg gorram', 'words', scope => tenant), ' | ')
  FROM unnest(ARRAY[1, 2, 3, NULL]) tenant;
TABLE censored;

-- The built-in list is no part of the image.
SELECT image_bytes < 50000 FROM wordfilter.dictionaries WHERE dictionary = 'words'::regclass;

-- Edits, and rows that move to another scope.
INSERT INTO words (tenant, term) VALUES (3, 'gorram');
TABLE censored;
UPDATE words SET tenant = 2 WHERE term = 'smeg';
TABLE censored;
UPDATE words SET tenant = NULL WHERE term IN ('gorram', 'damn');
TABLE censored;

-- A tenant's bulk load in a large table is logged for its scope alone.
INSERT INTO words (tenant, term) SELECT 100 + n % 2000, 'word' || md5(n::text) FROM generate_series(1, 10000) n;
SELECT wordfilter.warm('words');
BEGIN;
INSERT INTO words (tenant, term)
  SELECT 1, CASE n WHEN 3000 THEN 'smeg' ELSE 'more' || md5(n::text) END FROM generate_series(1, 3000) n;
SELECT kind FROM wordfilter.change_log WHERE dictionary = 'words'::regclass AND xid = pg_current_xact_id()
GROUP BY kind ORDER BY kind;
TABLE censored;
SAVEPOINT loaded;
UPDATE words SET tenant = 3 WHERE tenant = 1;
TABLE censored;
ROLLBACK TO loaded;
COMMIT;
TABLE censored;
DELETE FROM words WHERE tenant = 1;
SELECT terms - (SELECT terms FROM wordfilter.dictionaries WHERE dictionary = 'wordfilter.profanity'::regclass)
       = (SELECT count(*) FROM words)
FROM wordfilter.dictionaries WHERE dictionary = 'words'::regclass;
TABLE censored;

-- A scope of any type that spells the column's value.
SELECT has_terms('smeg', 'words', scope => '2'), has_terms('smeg', 'words', scope => 2::bigint),
       has_terms('smeg', 'words', scope => 2.00), has_terms('smeg', 'words', scope => ' 02'::varchar);

-- Values that are equal name one tenant, however they are spelt.
CREATE FUNCTION match_scopes(type text, stored text, VARIADIC scopes text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE format('CREATE TABLE typed (tenant %s, term text); INSERT INTO typed VALUES (%L, ''Ann'')', type, stored);
  PERFORM wordfilter.register('typed', 'term', scope_column => 'tenant');
  EXECUTE 'SELECT string_agg(has_terms(''Ann'', ''typed'', scope => s)::text, '' '') FROM unnest($1) s'
    INTO result USING scopes;
  DROP TABLE typed;
  RETURN type || ': ' || result;
END $$;
CREATE TYPE team AS ENUM ('red', 'blue');
CREATE DOMAIN positive AS bigint CHECK (VALUE > 0);
SELECT match_scopes('text', 'a', 'a', 'A', 'a ', '');
SELECT match_scopes('text', '', '', 'a', NULL);
SELECT match_scopes('varchar(2)', 'ab', 'ab', 'abc');
SELECT match_scopes('char(4)', 'a', 'a', 'a  ', 'b');
SELECT match_scopes('numeric', '1.50', '1.5', '1.500', '15');
SELECT match_scopes('float8', '0', '-0', '1');
SELECT match_scopes('team', 'red', 'red', 'blue');
SELECT match_scopes('positive', '7', '7', '-7');
SELECT match_scopes('uuid', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'A0EEBC999C0B4EF8BB6D6BB9BD380A11',
                   'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12');
SELECT match_scopes('text', repeat('long', 1000), repeat('long', 1000), repeat('long', 999));

-- Bad scopes. None is rounded or truncated.
SELECT censor('x', 'words', scope => 'acme');
SELECT censor('x', 'words', scope => 1.5);
SELECT censor('x', 'words', scope => 4294967298);
SELECT censor('x', 'words', scope => ARRAY[1]);
SELECT match_scopes('team', 'red', 'green');
SELECT censor('x', scope => 1);
SELECT suggest_terms('x', 'wordfilter.names', scope => 1);
SELECT censor('damn', scope => NULL::int);
SELECT match_scopes('jsonb', '1', '1');

-- A scope is removed only by scope_column => ''.
CREATE TABLE secrets (id int PRIMARY KEY, tenant int, term text);
INSERT INTO secrets VALUES (1, 1, 'Zeus');
SELECT wordfilter.register('secrets', 'term', scope_column => 'tenant');
SELECT wordfilter.register('secrets', 'term', case_sensitive => true);
SELECT has_terms('Zeus', 'secrets'), has_terms('zeus', 'secrets', scope => 1);
-- It is remembered after unregister, and after the loss of the trigger that has the settings.
SELECT wordfilter.unregister('secrets');
SELECT has_terms('Zeus', 'secrets');
SELECT wordfilter.register('secrets', 'term');
BEGIN;
TRUNCATE secrets;
ROLLBACK;
SELECT wordfilter.register('secrets', 'term', scope_column => 'tenant');
ALTER TABLE secrets RENAME tenant TO site;
DROP TRIGGER wordfilter_dictionary_insert ON secrets;
SELECT wordfilter.register('secrets', 'term');
SELECT wordfilter.register('secrets', 'term', scope_column => 'site');
SELECT tgname FROM pg_trigger WHERE tgrelid = 'secrets'::regclass ORDER BY 1;

-- A dropped scope column is replaced only by a rename.
ALTER TABLE secrets ADD IF NOT EXISTS site int;
ALTER TABLE secrets DROP site, ADD site int;
ALTER TABLE secrets ADD new_site bigint;
UPDATE secrets SET new_site = site;
ALTER TABLE secrets DROP site;
SELECT has_terms('Zeus', 'secrets');
SELECT wordfilter.register('secrets', 'term');
ALTER TABLE secrets ADD IF NOT EXISTS site int;
ALTER TABLE secrets RENAME new_site TO site;
SELECT has_terms('Zeus', 'secrets'), has_terms('Zeus', 'secrets', scope => 1);
CREATE TYPE typed_row AS (tenant int, term text);
CREATE TABLE typed OF typed_row;
SELECT wordfilter.register('typed', 'term', scope_column => 'tenant');
ALTER TYPE typed_row DROP ATTRIBUTE tenant CASCADE, ADD ATTRIBUTE tenant int CASCADE;

-- A rule that uses the scope blocks its removal, and fails if the scope is lost in another way.
CREATE TABLE notes (site int, body text);
SELECT wordfilter.auto_censor('notes', 'body', dictionary => 'secrets');
SELECT wordfilter.register('secrets', 'term', scope_column => '');
BEGIN;
SELECT wordfilter.unregister('secrets');
DROP TRIGGER wordfilter_former_scope ON secrets;
SELECT wordfilter.register('secrets', 'term');
INSERT INTO notes VALUES (2, 'Zeus');
ROLLBACK;
SELECT wordfilter.drop_triggers('notes');
SELECT wordfilter.register('secrets', 'term', scope_column => '');
SELECT wordfilter.register('secrets', 'term');
SELECT has_terms('Zeus', 'secrets'), scope_column IS NULL FROM wordfilter.dictionaries WHERE dictionary = 'secrets'::regclass;

SET client_min_messages = warning;
DROP SCHEMA scoping CASCADE;
