-- A role learns nothing of a dictionary that it cannot SELECT, and only an owner registers.
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
CREATE ROLE regress_keeper;
CREATE ROLE regress_guest;
CREATE ROLE regress_readers;
CREATE SCHEMA guarded AUTHORIZATION regress_keeper;
GRANT USAGE, CREATE ON SCHEMA guarded TO regress_guest;
SET search_path = guarded, public;

SET ROLE regress_keeper;
CREATE TABLE secrets (id int PRIMARY KEY, name text, salary int);
INSERT INTO secrets VALUES (1, 'Ann');
SELECT wordfilter.register('secrets', 'name');
SELECT key FROM find_terms('Ann', 'secrets');
SELECT wordfilter.create_dictionary('own_words');
DROP TABLE own_words;

-- The image is in this connection's cache by now.
SET ROLE regress_guest;
\set VERBOSITY terse
SELECT * FROM find_terms('Ann', 'secrets');
SELECT censor('Ann', 'secrets');
SELECT * FROM suggest_terms('A', 'secrets');
SELECT * FROM wordfilter.lint('secrets');
SELECT * FROM wordfilter.explain('Ann', 'secrets');
SELECT wordfilter.warm('secrets');
SELECT wordfilter.term_count('secrets');
SELECT wordfilter.dictionary_state('secrets') IS NULL;
SELECT * FROM find_names('Ann');
SELECT censor('shit');
SELECT dictionary FROM wordfilter.dictionaries;
SELECT * FROM wordfilter.change_log;
INSERT INTO wordfilter.profanity (term) VALUES ('Ann');
SELECT wordfilter.register('secrets', 'name');
SELECT wordfilter.unregister('secrets');
SELECT wordfilter.unregister('wordfilter.profanity');
INSERT INTO wordfilter.changed_settings VALUES ('wordfilter.profanity', NULL);

-- GRANT ALL does not allow registering.
RESET ROLE;
GRANT ALL ON secrets TO regress_guest;
SET ROLE regress_guest;
SELECT wordfilter.register('secrets', 'name');
RESET ROLE;
REVOKE ALL ON secrets FROM regress_guest;

-- Writing needs no other grant, and reading needs each column that is read.
GRANT INSERT, SELECT (name) ON secrets TO regress_guest;
SET ROLE regress_guest;
INSERT INTO secrets VALUES (2, 'Bob');
SELECT key FROM find_terms('Bob', 'secrets');
RESET ROLE;
GRANT SELECT (id) ON secrets TO regress_guest;
SET ROLE regress_guest;
SELECT key FROM find_terms('Bob', 'secrets');
SELECT dictionary, terms FROM wordfilter.dictionaries WHERE mode = 'words';
RESET ROLE;
ALTER TABLE secrets ADD category text;
SELECT wordfilter.register('secrets', 'name');
SET ROLE regress_guest;
SELECT key FROM find_terms('Bob', 'secrets');
RESET ROLE;

-- Within one statement, each call is checked for its own user.
CREATE FUNCTION match_as_definer() RETURNS boolean STABLE SECURITY DEFINER RETURN has_terms('Ann', 'secrets');
ALTER FUNCTION match_as_definer OWNER TO regress_keeper;
SET ROLE regress_guest;
SELECT match_as_definer();
SELECT match_as_definer(), has_terms('Ann', 'secrets');
RESET ROLE;

-- Rights through a role, and through the schema.
GRANT SELECT ON secrets TO regress_readers;
GRANT regress_readers TO regress_guest;
SELECT 'secrets'::regclass::oid AS secrets \gset
SET ROLE regress_guest;
SELECT has_terms('Ann', 'secrets');
RESET ROLE;
BEGIN;
REVOKE USAGE ON SCHEMA guarded FROM regress_guest;
SET ROLE regress_guest;
SELECT has_terms('Ann', :secrets);
ROLLBACK;

-- Row-level security.
\set VERBOSITY default
ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_bob ON secrets USING (id = 2);
SET ROLE regress_guest;
SELECT has_terms('Ann', 'secrets');
SELECT dictionary FROM wordfilter.dictionaries;
SET ROLE regress_keeper;
SELECT has_terms('Ann', 'secrets');
ALTER TABLE secrets FORCE ROW LEVEL SECURITY;
\set VERBOSITY terse
SELECT has_terms('Ann', 'secrets');
RESET ROLE;

-- A search_path whose functions and operators shadow the built-in ones.
SET ROLE regress_guest;
CREATE FUNCTION trap() RETURNS text LANGUAGE plpgsql AS $$BEGIN RAISE 'trapped'; END$$;
CREATE FUNCTION format(text, VARIADIC text[]) RETURNS text RETURN trap();
CREATE FUNCTION quote_literal(text) RETURNS text RETURN trap();
CREATE FUNCTION trap(text, text) RETURNS text RETURN trap();
CREATE FUNCTION trap(int, int) RETURNS boolean RETURN trap() IS NULL;
CREATE OPERATOR || (FUNCTION = trap, LEFTARG = text, RIGHTARG = text);
CREATE OPERATOR >= (FUNCTION = trap, LEFTARG = int, RIGHTARG = int);
CREATE OPERATOR = (FUNCTION = trap, LEFTARG = int, RIGHTARG = int);
CREATE TABLE guarded.pg_trigger ();
CREATE DOMAIN guarded.regclass AS int;
CREATE DOMAIN guarded.text AS int;
RESET ROLE;
SET search_path = guarded, pg_catalog, public;
SELECT wordfilter.create_dictionary('trapped', 'words');
SELECT wordfilter.warm('trapped');
INSERT INTO trapped (term) VALUES ('Cy');
ALTER TABLE trapped RENAME term TO word;
SELECT key, term FROM find_terms('Cy', 'trapped');
SELECT wordfilter.register('trapped', '{word}');
SELECT wordfilter.unregister('trapped');
DROP TABLE trapped;
RESET search_path;

SET client_min_messages = warning;
DROP SCHEMA guarded CASCADE;
DROP ROLE regress_keeper, regress_guest, regress_readers;
