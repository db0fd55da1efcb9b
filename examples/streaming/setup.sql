\set ON_ERROR_STOP on
CREATE EXTENSION IF NOT EXISTS wordfilter;

CREATE TABLE public.dialogue (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  speaker text NOT NULL,
  line text NOT NULL,
  report jsonb
);
-- Otherwise the stream leaves out a long line that an UPDATE didn't change.
ALTER TABLE dialogue REPLICA IDENTITY FULL;

SELECT wordfilter.auto_censor('dialogue', 'line', report_column => 'report');
SELECT pg_create_logical_replication_slot('dialogue_search', 'wal2json');
