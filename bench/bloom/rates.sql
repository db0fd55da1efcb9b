-- Measured false-positive rates. Below 100,000 items, each is the mean of 100 filters.
CREATE FUNCTION pg_temp.measure(items int, rate float8, OUT missed bigint, OUT ratio numeric) LANGUAGE plpgsql AS $$
DECLARE
  filters constant int := CASE WHEN items < 100000 THEN 100 ELSE 1 END;
  -- Enough for 1,600 false positives, whose count then varies by 2.5%.
  probes constant int := greatest(1600 / rate, 1000000) / filters;
  f bloomfilter;
  found_absent bigint := 0;
BEGIN
  missed := 0;
  FOR seed IN 1..filters LOOP
    SELECT bloom_agg(seed || ' in ' || n, rate) INTO f FROM (SELECT generate_series(1, items)) s (n);
    missed := missed + count(*) FROM (SELECT generate_series(1, items)) s (n) WHERE NOT f @> (seed || ' in ' || n);
    found_absent := found_absent + count(*) FROM (SELECT generate_series(1, probes)) s (n) WHERE f @> (seed || ' out ' || n);
  END LOOP;
  ratio := round((found_absent / (rate * probes * filters))::numeric, 2);
END $$;

\echo '| Items | False negatives | Rate measured / requested (target 1.1), at 1% | 0.1% | 0.01% |'
\echo '|--:|--:|--:|--:|--:|'
SELECT format('| %s | %s | %s |', to_char(items, 'FM99,999,999'), sum(missed), string_agg(ratio::text, ' | ' ORDER BY rate DESC))
FROM unnest('{1000, 10000, 100000, 1000000, 10000000}'::int[]) items, unnest('{0.01, 0.001, 0.0001}'::float8[]) rate,
     pg_temp.measure(items, rate)
GROUP BY items ORDER BY items;
