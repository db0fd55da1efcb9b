-- What the steps of a run keep their figures in.
CREATE EXTENSION wordfilter;
CREATE EXTENSION dblink;
CREATE TABLE figures (what text, value float8);

CREATE FUNCTION ms_since(start timestamptz) RETURNS float8 RETURN extract(epoch FROM clock_timestamp() - start) * 1000;

CREATE PROCEDURE measure(what text, statement text) LANGUAGE plpgsql AS $$
DECLARE
  start timestamptz := clock_timestamp();
BEGIN
  EXECUTE statement;
  INSERT INTO figures VALUES (what, ms_since(start));
END $$;

CREATE FUNCTION best(text) RETURNS numeric RETURN (SELECT min(value) FROM figures WHERE what = $1);
CREATE FUNCTION ratio(ours text, theirs text, digits int = 2) RETURNS text
  RETURN format('%sx (%s against %s ms)', round(best(ours) / best(theirs), digits),
                round(best(ours), 3), round(best(theirs), 3));
GRANT INSERT ON figures TO PUBLIC;
