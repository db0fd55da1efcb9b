-- The Bloom aggregates. src/pg/functions/bloom/aggregates.cpp says why their state is a bytea.

CREATE FUNCTION wordfilter.bloom_combine(bytea, bytea) RETURNS bytea
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_combine' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION wordfilter.bloom_combine(bytea, bytea) IS 'combine function of the Bloom aggregates';

CREATE FUNCTION wordfilter.bloom_finish(bytea) RETURNS bloomfilter
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_finish' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION wordfilter.bloom_finish(bytea) IS 'final function of the Bloom aggregates';

CREATE FUNCTION wordfilter.bloom_step(bytea, text) RETURNS bytea
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_step' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 3;
COMMENT ON FUNCTION wordfilter.bloom_step(bytea, text) IS 'transition function of bloom_agg';

CREATE AGGREGATE bloom_agg(item text) (
  SFUNC = wordfilter.bloom_step, STYPE = bytea, SSPACE = 4096,
  COMBINEFUNC = wordfilter.bloom_combine, FINALFUNC = wordfilter.bloom_finish, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(text) IS 'exact Bloom filter, sized for the distinct items at 1% false positives';

CREATE FUNCTION wordfilter.bloom_step(bytea, text, float8) RETURNS bytea
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_step' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 3;
COMMENT ON FUNCTION wordfilter.bloom_step(bytea, text, float8) IS 'transition function of bloom_agg';

CREATE AGGREGATE bloom_agg(item text, fp_rate float8) (
  SFUNC = wordfilter.bloom_step, STYPE = bytea, SSPACE = 4096,
  COMBINEFUNC = wordfilter.bloom_combine, FINALFUNC = wordfilter.bloom_finish, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(text, float8) IS 'exact Bloom filter, sized for the distinct items';

CREATE FUNCTION wordfilter.bloom_step(bytea, text, float8, bigint) RETURNS bytea
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_step' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 3;
COMMENT ON FUNCTION wordfilter.bloom_step(bytea, text, float8, bigint) IS 'transition function of bloom_agg';

CREATE AGGREGATE bloom_agg(item text, fp_rate float8, expected bigint) (
  SFUNC = wordfilter.bloom_step, STYPE = bytea, SSPACE = 4096,
  COMBINEFUNC = wordfilter.bloom_combine, FINALFUNC = wordfilter.bloom_finish, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(text, float8, bigint) IS 'exact Bloom filter, sized for the expected count';

CREATE FUNCTION wordfilter.bloom_words_step(bytea, text) RETURNS bytea
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_words_step' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 3;
COMMENT ON FUNCTION wordfilter.bloom_words_step(bytea, text) IS 'transition function of bloom_words_agg';

CREATE AGGREGATE bloom_words_agg(item text) (
  SFUNC = wordfilter.bloom_words_step, STYPE = bytea, SSPACE = 4096,
  COMBINEFUNC = wordfilter.bloom_combine, FINALFUNC = wordfilter.bloom_finish, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_words_agg(text) IS 'word filter, sized for the distinct items at 1% false positives';

CREATE FUNCTION wordfilter.bloom_words_step(bytea, text, float8) RETURNS bytea
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_words_step' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 3;
COMMENT ON FUNCTION wordfilter.bloom_words_step(bytea, text, float8) IS
  'transition function of bloom_words_agg';

CREATE AGGREGATE bloom_words_agg(item text, fp_rate float8) (
  SFUNC = wordfilter.bloom_words_step, STYPE = bytea, SSPACE = 4096,
  COMBINEFUNC = wordfilter.bloom_combine, FINALFUNC = wordfilter.bloom_finish, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_words_agg(text, float8) IS 'word filter, sized for the distinct items';

CREATE FUNCTION wordfilter.bloom_words_step(bytea, text, float8, bigint) RETURNS bytea
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_words_step' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 3;
COMMENT ON FUNCTION wordfilter.bloom_words_step(bytea, text, float8, bigint) IS
  'transition function of bloom_words_agg';

CREATE AGGREGATE bloom_words_agg(item text, fp_rate float8, expected bigint) (
  SFUNC = wordfilter.bloom_words_step, STYPE = bytea, SSPACE = 4096,
  COMBINEFUNC = wordfilter.bloom_combine, FINALFUNC = wordfilter.bloom_finish, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_words_agg(text, float8, bigint) IS 'word filter, sized for the expected count';

CREATE FUNCTION wordfilter.bloom_union_step(bloomfilter, bloomfilter) RETURNS bloomfilter
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_union_step' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION wordfilter.bloom_union_step(bloomfilter, bloomfilter) IS
  'transition and combine function of bloom_union_agg';

CREATE AGGREGATE bloom_union_agg(f bloomfilter) (
  SFUNC = wordfilter.bloom_union_step, STYPE = bloomfilter, SSPACE = 4096,
  COMBINEFUNC = wordfilter.bloom_union_step, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_union_agg(bloomfilter) IS 'union of like Bloom filters';
