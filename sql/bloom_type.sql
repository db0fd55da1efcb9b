-- The bloomfilter type: its bytes, its casts and its validation.
\pset format unaligned
\pset tuples_only on

-- The golden files of docs/ccbf.md. If these change, stored filters stop working.
SELECT bloom_add(bloom_create(1), 'hello');
SELECT bloom_add(bloom_create(1, 0.001, true), U&' CAFE\0301\2019s\000D');
SELECT md5(bloom_agg(n::text)::bytea), md5(bloom_words_agg('É' || n, 0.0001)::bytea) FROM generate_series(1, 1000) n;

-- Text, bytea and the binary protocol carry the same bytes.
CREATE TABLE filters AS SELECT bloom_agg(n::text) AS f FROM generate_series(1, 5000) n;
SELECT f::text = f::bytea::text, f::text::bloomfilter::bytea = f::bytea, f::bytea::bloomfilter @> '42',
       wordfilter.bloom_send(f) = f::bytea
FROM filters;
SET bytea_output = escape;
SELECT left(f::text, 14), f::bytea::text::bloomfilter::bytea = f::bytea FROM filters;
RESET bytea_output;
INSERT INTO filters SELECT f::bytea FROM filters;
SELECT count(*), count(DISTINCT f::bytea) FROM filters;
DROP TABLE filters;

-- Invalid files.
CREATE FUNCTION file(header text, size int = 64) RETURNS bytea
  RETURN decode(header || repeat('00', size), 'hex');
SELECT bloom_info(file('43434246 5701 0006 00000200')::bloomfilter);
SELECT file('43434247 5701 0006 00000200')::bloomfilter;
SELECT file('43434246 0001 0006 00000200')::bloomfilter;
SELECT file('43434246 5703 0006 00000200')::bloomfilter;
SELECT file('43434246 5701 0000 00000200')::bloomfilter;
SELECT file('43434246 5701 ffff 00000200')::bloomfilter;
SELECT file('43434246 5701 0006 00000000', 0)::bloomfilter;
SELECT file('43434246 5701 0006 00000008', 1)::bloomfilter;
SELECT file('43434246 5701 0006 00000200', 63)::bloomfilter;
SELECT file('43434246 5701 0006 00000200', 65)::bloomfilter;
SELECT file('43434246 5701 0006 80000000')::bloomfilter;
SELECT file('43434246 5701 0006 80000200')::bloomfilter;
SELECT file('43434246 5701', 0)::bloomfilter;
SELECT file('', 0)::bloomfilter;
SELECT 'hello, world'::text::bloomfilter;
SELECT '\x4343424g'::text::bloomfilter;
-- A stored one, of which only the header is read.
CREATE TABLE files AS SELECT file('43434246 5701 0006 00100000', 1000000) AS b;
SELECT b::bloomfilter FROM files;
DROP TABLE files;
DROP FUNCTION file;

-- From PostgreSQL 16, input can be tested without an error.
DO $$
BEGIN
  IF current_setting('server_version_num')::int >= 160000 THEN
    ASSERT pg_input_is_valid(bloom_create(1)::text, 'bloomfilter');
    ASSERT NOT pg_input_is_valid('\xg', 'bloomfilter');
    ASSERT (pg_input_error_info('CCBF', 'bloomfilter')).sql_error_code = '22P03';
  END IF;
END $$;

-- Invalid arguments.
SELECT bloom_create(0);
SELECT bloom_create(10, 0);
SELECT bloom_create(10, 1);
SELECT bloom_create(10, 'NaN');
SELECT bloom_create(10, 1e-300);
SELECT bloom_create(220000000);
SELECT bloom_create(9223372036854775807, 0.999);
