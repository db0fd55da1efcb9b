-- The aggregates give the same bytes however the work is ordered or split.
CREATE TABLE items (part int, digit int, item text) PARTITION BY LIST (part);
CREATE TABLE items_0 PARTITION OF items FOR VALUES IN (0);
CREATE TABLE items_1 PARTITION OF items FOR VALUES IN (1);
CREATE TABLE items_2 PARTITION OF items FOR VALUES IN (2);
INSERT INTO items SELECT n % 3, n % 10, 'Item ' || nullif(n % 10001, 0) FROM generate_series(1, 30000) n;
ANALYZE items;

CREATE VIEW built AS
SELECT md5(bloom_agg(item)::bytea) AS self_sized, md5(bloom_agg(item, 0.01, 10000)::bytea) AS sized,
       md5(bloom_words_agg(item, 0.001)::bytea) AS words,
       md5(bloom_union_agg(bloom_add(bloom_create(10000), item))::bytea) AS united
FROM items;
CREATE VIEW grouped AS SELECT digit, md5(bloom_agg(item)::bytea) FROM items GROUP BY 1;
CREATE FUNCTION plan_has(query text, node text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  plan json;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
  RETURN strpos(plan::text, node) > 0;
END $$;

SET max_parallel_workers_per_gather = 0;
CREATE TABLE serial AS TABLE built;
CREATE TABLE serial_groups AS TABLE grouped;
SELECT self_sized = sized AS sized_for_distinct, sized = united AS same_as_adding,
       words = (SELECT md5(bloom_words_agg(upper(item), 0.001 ORDER BY item DESC)::bytea) FROM items) AS any_order
FROM serial;

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT plan_has('TABLE built', '"Partial"'), plan_has('TABLE grouped', '"Partial"');
TABLE built EXCEPT TABLE serial;
TABLE grouped EXCEPT TABLE serial_groups;

SET max_parallel_workers_per_gather = 0;
SET enable_partitionwise_aggregate = on;
SELECT plan_has('TABLE built', '"Partial"');
TABLE built EXCEPT TABLE serial;
RESET ALL;

-- Citus passes each shard's state to the combine function as text.
CREATE AGGREGATE shard_state(text) (SFUNC = wordfilter.bloom_step, STYPE = bytea);
CREATE AGGREGATE combined(bytea) (SFUNC = wordfilter.bloom_combine, STYPE = bytea, FINALFUNC = wordfilter.bloom_finish);
SELECT md5(combined(state::bytea)::bytea) = (SELECT self_sized FROM serial) AS same
FROM (SELECT shard_state(item)::text AS state FROM items GROUP BY part) shards;
DROP AGGREGATE shard_state(text), combined(bytea);

-- As window functions, each row keeps its own result.
SELECT item, f @> 'a' AS a, f @> 'c' AS c, g @> 'a' AS a, g @> 'c' AS c
FROM (SELECT item, bloom_agg(item) OVER w AS f, bloom_union_agg(bloom_add(bloom_create(3), item)) OVER w AS g
      FROM unnest('{a, b, c}'::text[]) item WINDOW w AS (ORDER BY item) OFFSET 0) running;

-- Unions of stored filters.
CREATE TABLE filters AS SELECT part, bloom_agg(item, 0.01, 10000) AS f FROM items GROUP BY part;
SELECT md5(bloom_union_agg(f)::bytea) = (SELECT sized FROM serial) AS same FROM filters;
SELECT bloom_union_agg(f) @> 'Item 3' AS one_filter FROM filters WHERE part = 0;
SELECT bloom_union_agg(bloom_create(n)) FROM unnest('{10, 1000}'::int[]) n;

-- No rows give NULL, and rows without an item an empty filter.
SELECT bloom_agg(item) IS NULL AS agg, bloom_union_agg(bloom_create(1)) IS NULL AS union_agg FROM items WHERE false;
SELECT * FROM bloom_info((SELECT bloom_words_agg(item) FROM unnest(ARRAY[NULL, '', ' ']) item));

SELECT bloom_agg('a', 1.5);
SELECT bloom_agg('a', 0.01, 0);
SELECT bloom_agg('a', 0.01, 1000000000);
SELECT bloom_agg('a', NULL);
SELECT bloom_agg('a', 0.01, NULL);
SELECT bloom_agg('a', 0.01, n) FROM generate_series(1, 2) n;
SELECT wordfilter.bloom_step(NULL, 'a');
SELECT wordfilter.bloom_finish('\x00');

DROP VIEW built, grouped;
DROP TABLE items, serial, serial_groups, filters;
DROP FUNCTION plan_has;
