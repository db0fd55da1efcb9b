-- Adding to filters, uniting them and looking items up.
SELECT * FROM bloom_info(bloom_create(1000));
SELECT rate, bits, hashes FROM unnest('{0.99, 0.01, 0.001, 1e-7}'::float8[]) rate, bloom_info(bloom_create(100000, rate));
SELECT round(estimated_items, -2) AS items, round(estimated_fp_rate::numeric, 3) AS rate
FROM bloom_info((SELECT bloom_agg(n::text) FROM generate_series(1, 10000) n));

-- An exact filter distinguishes what a word filter doesn't.
SELECT item, bloom_add(bloom_create(1), 'Café') @> item AS exact,
       bloom_contains(bloom_add(bloom_create(1, words => true), 'Café'), item) AS word
FROM unnest(ARRAY['Café', 'CAFÉ', ' café ', 'Cafe', '', NULL]) item;
SELECT bloom_add(bloom_create(1), '') @> '' AS holds_empty_text;

-- A NULL never erases a filter, and no function changes its argument.
CREATE TABLE filters (id int, f bloomfilter);
INSERT INTO filters VALUES (1, bloom_add(bloom_create(10), 'a')), (2, bloom_add(bloom_create(10), 'b'));
UPDATE filters SET f = NULL::bloomfilter | bloom_add(f, NULL) | NULL::bloomfilter;
SELECT bloom_add(NULL, 'a') IS NULL AS add, bloom_union(NULL, NULL) IS NULL AS "union";
SELECT (x.f | y.f) @> 'a' AS a, bloom_union(x.f, y.f) @> 'b' AS b, bloom_add(x.f, 'c') @> 'c' AS c,
       wordfilter.bloom_union_step(x.f, y.f) @> 'b' AS step
FROM filters x, filters y WHERE x.id = 1 AND y.id = 2;
SELECT id, f @> 'a' AS a, f @> 'b' AS b, f @> 'c' AS c FROM filters ORDER BY id;

SELECT bloom_create(10) | bloom_create(1000);
SELECT bloom_create(10) | bloom_create(10, 0.001);
SELECT bloom_create(10) | bloom_create(10, words => true);

-- Stored filters are read by the block, then whole. Each way of storing one answers as in memory,
-- also when the filters alternate at one call site.
TRUNCATE filters;
INSERT INTO filters
SELECT id, bloom_agg((n * id)::text, 0.01, expected)
FROM (VALUES (1, 500), (2, 20000), (3, 1000000)) sizes (id, expected), generate_series(1, 500) n
GROUP BY id;
CREATE TABLE compressed (id int, f bytea);
INSERT INTO compressed SELECT id, f::text::bytea FROM filters;
SELECT id, pg_column_compression(f) IS NOT NULL AS filter, pg_column_compression(c.b) IS NOT NULL AS bytea
FROM filters JOIN compressed c (id, b) USING (id) ORDER BY id;
SELECT id, count(*) FILTER (WHERE f @> (n * id)::text AND n <= 500) AS members,
       count(*) FILTER (WHERE f @> (n * id)::text AND n > 500) < 10 AS few_others
FROM generate_series(1, 1000) n,
     LATERAL (SELECT id, f FROM filters UNION ALL SELECT id, f::bloomfilter FROM compressed OFFSET n - n) stored
GROUP BY id ORDER BY id;

-- A call site that outlives a change sees the new filter.
DO $$
DECLARE
  stored bloomfilter;
BEGIN
  FOR round IN 1..3 LOOP
    UPDATE filters SET f = bloom_add(f, 'round ' || round) WHERE id = 2 RETURNING f INTO stored;
    FOR lookup IN 1..20 LOOP
      ASSERT stored @> ('round ' || round) AND NOT stored @> ('round ' || round + 1);
    END LOOP;
  END LOOP;
END $$;
DROP TABLE filters, compressed;
