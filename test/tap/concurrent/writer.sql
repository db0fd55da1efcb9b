-- A pgbench script: a transaction of edits and reads that commits, rolls back or is prepared.
\set level random(1, 4)
\set ending random(1, 10)
\set seed random(0, 1000000) / 1000000.0
\if :level = 1
  BEGIN ISOLATION LEVEL SERIALIZABLE;
\elif :level = 2
  BEGIN ISOLATION LEVEL REPEATABLE READ;
\else
  BEGIN;
\endif
SELECT setseed(:seed);
SELECT run_edits(:client_id);
\if :ending = 1
  ROLLBACK;
\elif :ending = 2 AND :level > 1
  PREPARE TRANSACTION 'writer :client_id';
  SELECT check_matches('partitioned');
  COMMIT PREPARED 'writer :client_id';
\else
  COMMIT;
\endif
