-- One row of the table: find_name_ids on the stored `articles`, with short_forms and without.
CREATE TABLE short_names (LIKE plain_names INCLUDING ALL);
INSERT INTO short_names SELECT * FROM plain_names;
SELECT wordfilter.register('plain_names', 'name') AS plain, wordfilter.register('short_names', 'name', short_forms => true) \gset

CREATE FUNCTION pg_temp.ratio(requested int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    dictionaries regclass[] = '{plain_names, short_names}';
    best interval[] = '{1 hour, 1 hour}';
    started timestamptz;
BEGIN
    FOR round IN 0..299 LOOP
        started = clock_timestamp();
        PERFORM count(find_name_ids(body, dictionaries[1 + round % 2])) FROM articles WHERE workload = requested;
        best[1 + round % 2] = least(best[1 + round % 2], clock_timestamp() - started);
    END LOOP;
    RETURN round(extract(epoch FROM best[2]) / extract(epoch FROM best[1]), 2) || 'x';
END $$;

SELECT format('| %s | %s | %s |', :'names', pg_temp.ratio(0), pg_temp.ratio(1));
DROP TABLE plain_names, short_names, articles;
