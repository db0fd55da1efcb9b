-- Version 0.1.0 declared functions with fewer arguments. On its catalog, every call asks for the update.
\pset format unaligned
\pset tuples_only on
SELECT censor('shit');
BEGIN;
CREATE TABLE filters AS SELECT bloom_create(10) AS filter;
CREATE FUNCTION old_censor(text, regclass, text, int, int) RETURNS text LANGUAGE c AS '$libdir/wordfilter', 'wordfilter_censor';
UPDATE pg_extension SET extversion = '0.1.0' WHERE extname = 'wordfilter';
-- The check is repeated after a change to pg_proc, such as an update makes.
UPDATE pg_proc SET procost = 2 WHERE proname = 'old_censor';
SAVEPOINT outdated;
SELECT old_censor('shit', 'wordfilter.profanity', '*', 1, 1);
ROLLBACK TO outdated;
INSERT INTO wordfilter.names VALUES (1, 'Ada Lovelace');
ROLLBACK TO outdated;
-- pg_dump can still write a filter.
SELECT left(filter::text, 2) FROM filters;
UPDATE pg_extension SET extversion = '0.2.0' WHERE extname = 'wordfilter';
SELECT censor('shit');
ROLLBACK;
SELECT censor('shit');
