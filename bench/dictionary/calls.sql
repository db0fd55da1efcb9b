-- An empty text leaves only the cost of the call. Each is set against the same loop with a trivial function.
CREATE TABLE texts AS SELECT '' AS body FROM generate_series(1, 2000000);
VACUUM texts;

-- Taking a transaction ID makes each snapshot differ from the last, as on a busy server.
CREATE PROCEDURE measure_transactions(ours boolean) LANGUAGE plpgsql AS $$
DECLARE
  start timestamptz := clock_timestamp();
  body text := '';
  answer boolean;
BEGIN
  FOR n IN 1..100000 LOOP
    answer := pg_current_xact_id() IS NULL OR CASE WHEN ours THEN has_terms(body, 'people') ELSE starts_with(body, 'x') END;
    ROLLBACK;
  END LOOP;
  INSERT INTO figures VALUES ('transactions ' || ours, ms_since(start));
END $$;

SELECT format('CALL measure(%L, %L)', 'rows ' || ours, 'SELECT count(*) FROM texts WHERE ' || test),
       format('CALL measure_transactions(%L)', ours)
FROM generate_series(1, 5) round,
     (VALUES (true, 'has_terms(body, ''people'')'), (false, 'starts_with(body, ''x'')')) tests (ours, test)
ORDER BY round \gexec
