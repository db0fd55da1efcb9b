-- Change tracking; see docs/tracking.md.

CREATE FUNCTION wordfilter.ignore_write() RETURNS trigger
  LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
COMMENT ON FUNCTION wordfilter.ignore_write IS 'internal: keeps SQL and replication from writing to the change log';

CREATE FUNCTION wordfilter.log_change(old_table oid, old_row tid, new_table oid, new_row tid) RETURNS boolean
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_log_change';
COMMENT ON FUNCTION wordfilter.log_change IS 'internal: logs a change to a row of a dictionary, and returns false';

CREATE FUNCTION wordfilter.registered() RETURNS trigger
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_registered';
COMMENT ON FUNCTION wordfilter.registered IS 'internal: marks the triggers of a dictionary, and holds its settings';
