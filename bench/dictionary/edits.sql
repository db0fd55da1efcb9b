-- Another connection inserts, renames or deletes one name, and this one matches. Each run passes through
-- five compactions, and so five builds in the background.
SELECT dblink_connect('editor', format('host=%s dbname=%s user=%s', :'HOST', :'DBNAME', :'USER'));

CREATE FUNCTION edit(n int) RETURNS text RETURN format(CASE n % 3
  WHEN 0 THEN 'INSERT INTO people (name) VALUES (''Edited %s'')'
  WHEN 1 THEN 'UPDATE people SET name = ''Edited %s'' WHERE id = %1$s'
  ELSE 'DELETE FROM people WHERE id = %s' END, n);

CREATE PROCEDURE measure_edits(what text, first int, count int, article text) LANGUAGE plpgsql AS $$
DECLARE
  start timestamptz := clock_timestamp();
  called timestamptz;
  longest float8 := 0;
BEGIN
  FOR n IN first..first + count - 1 LOOP
    PERFORM dblink_exec('editor', edit(n));
    called := clock_timestamp();
    ASSERT (SELECT count(*) FILTER (WHERE name = 'Edited ' || n) = (n % 3 < 2)::int
            FROM find_names(article || ' Edited ' || n, 'people'));
    longest := greatest(longest, ms_since(called));
    COMMIT;
  END LOOP;
  INSERT INTO figures VALUES (what, ms_since(start) / count), (what || ', longest', longest);
END $$;

SELECT wordfilter.warm('people');
CALL measure_edits('first edits', 1, 5500, :'article');
DO $$
BEGIN
  FOR n IN 10000..109999 LOOP
    EXECUTE edit(n);
    COMMIT;
  END LOOP;
END $$;
SELECT wordfilter.warm('people');
CALL measure_edits('later edits', 200000, 5500, :'article');

INSERT INTO figures SELECT 'log after edits', count(*) FROM wordfilter.change_log WHERE dictionary = 'people'::regclass;
