-- The bloomfilter type. Its bytes are a CCBF file, which docs/ccbf.md specifies.

CREATE TYPE bloomfilter;

CREATE FUNCTION wordfilter.bloom_in(cstring) RETURNS bloomfilter
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_in' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION wordfilter.bloom_in(cstring) IS 'text input of bloomfilter';

CREATE FUNCTION wordfilter.bloom_out(bloomfilter) RETURNS cstring
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_out' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION wordfilter.bloom_out(bloomfilter) IS 'text output of bloomfilter';

CREATE FUNCTION wordfilter.bloom_recv(internal) RETURNS bloomfilter
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_recv' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION wordfilter.bloom_recv(internal) IS 'binary input of bloomfilter';

CREATE FUNCTION wordfilter.bloom_send(bloomfilter) RETURNS bytea
  AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION wordfilter.bloom_send(bloomfilter) IS 'binary output of bloomfilter';

-- Uncompressed, so that a lookup can fetch one block of a stored filter.
CREATE TYPE bloomfilter (
  INPUT = wordfilter.bloom_in, OUTPUT = wordfilter.bloom_out,
  RECEIVE = wordfilter.bloom_recv, SEND = wordfilter.bloom_send,
  STORAGE = external
);
COMMENT ON TYPE bloomfilter IS 'compact set of texts that may give false positives, but no false negatives';

CREATE FUNCTION wordfilter.bloom_from_bytea(bytea) RETURNS bloomfilter
  AS 'MODULE_PATHNAME', 'wordfilter_bloom_from_bytea' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION wordfilter.bloom_from_bytea(bytea) IS 'check that bytes are a CCBF file';

CREATE CAST (bytea AS bloomfilter) WITH FUNCTION wordfilter.bloom_from_bytea(bytea) AS ASSIGNMENT;
COMMENT ON CAST (bytea AS bloomfilter) IS 'load a CCBF file';

CREATE CAST (bloomfilter AS bytea) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (bloomfilter AS bytea) IS 'the CCBF file of a filter';
