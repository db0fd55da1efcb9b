-- Prints "work|milliseconds".
SET client_min_messages = warning;

-- Runs a command `times` times, with %1$s as the number, and commits.
CREATE PROCEDURE timed(INOUT work text, command text, times int, INOUT ms float8 = NULL) LANGUAGE plpgsql AS $$
DECLARE
  started timestamptz := clock_timestamp();
BEGIN
  FOR number IN 1..times LOOP
    EXECUTE format(command, number);
  END LOOP;
  COMMIT;
  ms := 1000 * extract(epoch FROM clock_timestamp() - started);
END
$$;

\set create 'CREATE TABLE s.t%1$s (a int); CREATE TRIGGER t BEFORE UPDATE ON s.t%1$s FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()'
CREATE SCHEMA s;
CALL timed('Create them', :'create', 2000);
CALL timed('Rename a column of each', 'ALTER TABLE s.t%s RENAME a TO b', 2000);
CALL timed('Drop them one by one', 'DROP TABLE s.t%s', 2000);
CALL timed('', :'create', 2000) \gset
CALL timed('Drop their schema', 'DROP SCHEMA s CASCADE', 1);
