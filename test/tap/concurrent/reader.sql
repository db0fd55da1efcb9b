-- A pgbench script: reads with a new snapshot each, or with one REPEATABLE READ snapshot.
\set seed random(0, 1000000) / 1000000.0
\if random(1, 3) = 1
  BEGIN ISOLATION LEVEL REPEATABLE READ;
\else
  BEGIN;
\endif
SELECT setseed(:seed);
SELECT check_matches();
SELECT check_matches(), check_matches();
COMMIT;
