-- Long and nested entries that a policy hides cost a call little, and change no result.
\pset tuples_only on
\pset format unaligned
CREATE ROLE regress_tenant;
CREATE TABLE phrases (id serial PRIMARY KEY, tenant int, term text);
INSERT INTO phrases (tenant, term) SELECT 1, repeat('a ', n) FROM generate_series(1, 500, 2) AS n;
INSERT INTO phrases (tenant, term) SELECT 1, '*' || repeat('a', n) || '*' FROM generate_series(1, 50) AS n;
INSERT INTO phrases (tenant, term) SELECT 1 + n % 2, 'frak' FROM generate_series(1, 60) AS n;
ALTER TABLE phrases ENABLE ROW LEVEL SECURITY;
CREATE POLICY second_tenant ON phrases USING (tenant = 2);
GRANT SELECT ON phrases TO regress_tenant;
CREATE VIEW results WITH (security_invoker) AS
SELECT right(censor(body, 'phrases'), 12) AS censored, cardinality(find_name_ids(body, 'phrases')) AS key_count,
       (SELECT count(*) FROM wordfilter.explain(body, 'phrases') WHERE term = 'frak') AS candidate_count
FROM (VALUES (repeat('a ', 100000) || ', ok frak'), (repeat('a', 200000) || ', ok frak'), ('a a a, ok frak')) AS texts(body);
GRANT SELECT ON results TO regress_tenant;
-- Scanning the shared image to the end would take minutes.
SET statement_timeout = '60s';

SELECT wordfilter.register('phrases', 'term', mode => 'profanity');
SET ROLE regress_tenant;
TABLE results;
RESET ROLE;
SELECT wordfilter.register('phrases', 'term', mode => 'words');
SET ROLE regress_tenant;
TABLE results;
RESET ROLE;
-- The owner matches every row again.
SELECT cardinality(find_name_ids('ok frak', 'phrases'));

DROP VIEW results;
DROP TABLE phrases;
DROP ROLE regress_tenant;
