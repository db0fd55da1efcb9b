-- Making, changing and reading Bloom filters.

CREATE FUNCTION bloom_create(expected bigint, fp_rate float8 DEFAULT 0.01, words boolean DEFAULT false)
  RETURNS bloomfilter
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_create' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_create(bigint, float8, boolean) IS
  'empty Bloom filter, sized for a count of items and a false-positive rate';

-- This and bloom_union skip a NULL, so that UPDATE ... SET f = bloom_add(f, item) can't erase a filter.
CREATE FUNCTION bloom_add(f bloomfilter, item text) RETURNS bloomfilter
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_add' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_add(bloomfilter, text) IS 'copy of a Bloom filter with one more item';

CREATE FUNCTION bloom_union(f bloomfilter, g bloomfilter) RETURNS bloomfilter
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_union' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_union(bloomfilter, bloomfilter) IS 'Bloom filter of the items of two like filters';

CREATE OPERATOR | (LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloom_union, COMMUTATOR = |);
COMMENT ON OPERATOR | (bloomfilter, bloomfilter) IS 'union';

CREATE FUNCTION bloom_contains(f bloomfilter, item text) RETURNS boolean
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_contains' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5;
COMMENT ON FUNCTION bloom_contains(bloomfilter, text) IS 'whether an item is probably in a Bloom filter';

CREATE OPERATOR @> (LEFTARG = bloomfilter, RIGHTARG = text, FUNCTION = bloom_contains);
COMMENT ON OPERATOR @> (bloomfilter, text) IS 'probably contains';

CREATE FUNCTION bloom_info(
  f bloomfilter,
  OUT bits bigint, OUT hashes int, OUT words boolean, OUT estimated_items bigint, OUT estimated_fp_rate float8
)
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_info' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_info(bloomfilter) IS 'size of a Bloom filter, and how full it is';

CREATE FUNCTION misspelled(body text, f bloomfilter) RETURNS TABLE (word text, start int, length int)
  AS 'MODULE_PATHNAME', 'wordfilter_misspelled' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 200 ROWS 5;
COMMENT ON FUNCTION misspelled(text, bloomfilter) IS 'the words of a text that are not in a Bloom filter';
