-- Under row-level security, a caller matches exactly the rows that it can see, and learns nothing of the others.
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
CREATE ROLE regress_keeper;
CREATE ROLE regress_app;
CREATE ROLE regress_other;
CREATE SCHEMA policing AUTHORIZATION regress_keeper;
GRANT USAGE ON SCHEMA policing TO PUBLIC;
SET search_path = policing, public;
SET ROLE regress_keeper;
ALTER DEFAULT PRIVILEGES IN SCHEMA policing GRANT ALL ON TABLES TO PUBLIC;

CREATE TABLE people (id int PRIMARY KEY, tenant text, name text, allow boolean);
INSERT INTO people VALUES (1, 'a', 'Ann Lee'), (2, 'b', 'Ann Lee'), (3, 'b', 'Ann Lee Smith'), (4, 'a', 'Bob'),
                          (5, 'b', 'BOB'), (6, 'b', '...');
INSERT INTO people VALUES (7, 'b', 'Bob', true);
SELECT wordfilter.register('people', 'name');
ALTER TABLE people ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON people USING (tenant = current_setting('app.tenant'));
CREATE FUNCTION get_matches(body text = 'Ann Lee Smith, Bob') RETURNS bigint[] STABLE RETURN find_name_ids(body, 'people');
SELECT get_matches();

-- A hidden row suppresses no shorter match, acts as no exception, and is in no result.
SET ROLE regress_app;
SET app.tenant = 'a';
SELECT get_matches();
SELECT key, term FROM suggest_terms('', 'people');
SELECT key, term, kept FROM wordfilter.explain('Ann Lee Smith, Bob', 'people');
SELECT count(*) FROM wordfilter.lint('people');
SELECT terms, image_bytes FROM wordfilter.dictionaries WHERE dictionary = 'people'::regclass \gset
\echo :terms
SET app.tenant = 'b';
SELECT get_matches(), (SELECT count(*) > 0 FROM wordfilter.lint('people'));
INSERT INTO people SELECT n, 'b', 'Name ' || n FROM generate_series(100, 3000) n;
SET app.tenant = 'a';
SELECT terms = :terms, image_bytes = :image_bytes FROM wordfilter.dictionaries WHERE dictionary = 'people'::regclass;

-- Nor does the log show its key, even to a role that may read every table.
RESET ROLE;
SET ROLE pg_read_all_data;
SELECT count(*) FROM wordfilter.change_log;

-- A pooler sets the tenant or the role for each transaction, and keeps prepared statements.
PREPARE match AS SELECT get_matches();
RESET ROLE;
RESET app.tenant;
CREATE POLICY other ON people TO regress_other USING (id = 5);
BEGIN; SET LOCAL ROLE regress_app; SET LOCAL app.tenant = 'a'; EXECUTE match; COMMIT;
BEGIN; SET LOCAL ROLE regress_app; SET LOCAL app.tenant = 'b'; EXECUTE match; COMMIT;
BEGIN; SET LOCAL ROLE regress_app; EXECUTE match; COMMIT;
BEGIN; SET LOCAL ROLE regress_other; EXECUTE match; COMMIT;
EXECUTE match;

-- Or even for each row.
SET ROLE regress_keeper;
CREATE VIEW in_turn AS
  SELECT string_agg(CASE set_config('app.tenant', tenant, true) WHEN tenant THEN get_matches()::text END, ' ')
  FROM unnest('{a,a,a,a,a,a,b,a,c,b}'::text[]) tenant;
SET ROLE regress_app;
TABLE in_turn;

-- FORCE applies them to the owner. With row_security off, that is an error, as for a query.
SET ROLE regress_keeper;
SET app.tenant = 'a';
ALTER TABLE people FORCE ROW LEVEL SECURITY;
SELECT get_matches();
SET row_security = off;
SELECT get_matches();
RESET row_security;
ALTER TABLE people NO FORCE ROW LEVEL SECURITY;

-- Other policies: a function, another table, a restriction, and none at all.
CREATE FUNCTION tenant() RETURNS text LANGUAGE plpgsql STABLE AS $$BEGIN RETURN current_setting('app.tenant'); END$$;
ALTER POLICY own ON people USING (tenant = tenant());
SET ROLE regress_app;
TABLE in_turn;
SET ROLE regress_keeper;
CREATE FUNCTION count_scans() RETURNS bigint
  RETURN (SELECT seq_scan + idx_scan FROM pg_stat_xact_user_tables WHERE relid = 'people'::regclass);
CREATE FUNCTION inlined() RETURNS text LANGUAGE sql STABLE AS $$SELECT nullif(current_setting('app.tenant', true), '')$$;
ALTER POLICY own ON people USING (tenant = (SELECT inlined()));
SET ROLE regress_app;
TABLE in_turn;
-- If the policies' inputs are known, a statement does not repeat the policy query for each row.
BEGIN;
SELECT count_scans() AS before \gset
SELECT count(get_matches(body)) FROM unnest(array_fill('Bob'::text, '{100}')) body;
SELECT count_scans() - :before < 30;
COMMIT;
-- A function that is wrongly declared IMMUTABLE works as it does in a plain query.
SET ROLE regress_keeper;
ALTER FUNCTION tenant IMMUTABLE;
ALTER POLICY own ON people USING (tenant = tenant());
SET ROLE regress_app;
SELECT get_matches();
SET app.tenant = 'b';
SELECT get_matches();
SET app.tenant = 'a';
SET ROLE regress_keeper;
ALTER FUNCTION tenant STABLE;
CREATE TABLE members (member name, tenant text);
ALTER POLICY own ON people USING (tenant IN (SELECT tenant FROM members WHERE member = current_user));
SET ROLE regress_app;
BEGIN;
SELECT get_matches();
INSERT INTO members VALUES (current_user, 'a');
SELECT get_matches();
COMMIT;
SET ROLE regress_keeper;
CREATE POLICY not_bob ON people AS RESTRICTIVE USING (name <> 'Bob');
SET ROLE regress_app;
SELECT get_matches();
SET ROLE regress_keeper;
DROP POLICY own ON people;
DROP POLICY not_bob ON people;
SET ROLE regress_app;
SELECT get_matches();

-- A change to a column that only the policy reads.
SET ROLE regress_keeper;
CREATE POLICY own ON people USING (tenant = current_setting('app.tenant'));
UPDATE people SET tenant = 'a' WHERE id = 3;
SET ROLE regress_app;
SELECT get_matches();

-- A policy's error reaches the caller, and does not affect the next call.
SET ROLE regress_keeper;
ALTER POLICY own ON people USING (id = current_setting('app.tenant')::int);
SET ROLE regress_app;
SELECT get_matches();
SET app.tenant = '2';
SELECT get_matches();

-- A policy that matches against its own table.
SET ROLE regress_keeper;
ALTER POLICY own ON people USING (has_terms(name || ' Smith', 'people'));
SET ROLE regress_app;
SELECT get_matches();
SET ROLE regress_keeper;
CREATE FUNCTION is_single(name text) RETURNS boolean STABLE SECURITY DEFINER
  RETURN cardinality(find_name_ids(name, 'people')) = 1;
ALTER POLICY own ON people USING (is_single(name));
SET ROLE regress_app;
SELECT get_matches();

-- Parallel workers apply the policies. One that is not parallel safe keeps the plan serial, as for a query.
SET ROLE regress_keeper;
ALTER POLICY own ON people USING (tenant = current_setting('app.tenant'));
CREATE TABLE texts WITH (parallel_workers = 2) AS
  SELECT CASE n % 4 WHEN 0 THEN 'Bob' ELSE 'Name ' || n END AS body FROM generate_series(101, 500) n;
SET ROLE regress_app;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
PREPARE scan AS SELECT count(*) FROM texts WHERE has_terms(body, 'people');
EXPLAIN (COSTS OFF) EXECUTE scan;
SET app.tenant = 'a';
EXECUTE scan;
SET app.tenant = 'b';
EXECUTE scan;
SET ROLE regress_keeper;
ALTER POLICY own ON people USING (tenant = tenant());
EXPLAIN (COSTS OFF) EXECUTE scan;
SET ROLE regress_app;
EXPLAIN (COSTS OFF) EXECUTE scan;
EXECUTE scan;
SELECT count(*) FROM texts, find_names(body, 'people');
SELECT count(*) FROM texts WHERE has_terms(body, 'people'::text::regclass);

-- The policies of a partitioned table, with a grant on some columns only.
SET ROLE regress_keeper;
CREATE TABLE parted (id int PRIMARY KEY, tenant text, name text) PARTITION BY HASH (id);
CREATE TABLE even PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted SELECT id, tenant, name FROM people WHERE id < 7;
SELECT wordfilter.register('parted', 'name');
ALTER TABLE parted ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON parted USING (tenant = tenant());
REVOKE ALL ON parted, even, odd FROM PUBLIC;
GRANT SELECT (id, name) ON parted TO regress_app;
SET ROLE regress_app;
SELECT find_name_ids('Ann Lee Smith, Bob', 'parted');

-- A Citus worker's copy of a dictionary has no policies, and must not answer as if it had no rows.
RESET ROLE;
SELECT format('COMMENT ON TABLE people IS %L', wordfilter.copy_comment('')) \gexec
ALTER TABLE people FORCE ROW LEVEL SECURITY;
SET ROLE regress_keeper;
SELECT get_matches('nobody');

RESET ROLE;
SET client_min_messages = warning;
DROP SCHEMA policing CASCADE;
DROP ROLE regress_keeper, regress_app, regress_other;
