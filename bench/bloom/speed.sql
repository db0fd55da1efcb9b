-- Lookups and builds over a million words, beside a B-tree. Standard input is a word list.
CREATE TEMP TABLE list (word text);
\copy list FROM pstdin

-- Shuffled. Half of the probes are among the words.
CREATE TABLE words AS
SELECT word || suffix AS word FROM list, unnest('{"", ish}'::text[]) suffix
ORDER BY md5(word || suffix) LIMIT 1000000;
CREATE TABLE probes AS
SELECT word || CASE WHEN hashtext(word) % 2 = 0 THEN '' ELSE 'q' END AS word FROM words ORDER BY md5(reverse(word));
CREATE TABLE indexed AS TABLE words;
CREATE INDEX ON indexed (word);

CREATE TABLE small AS SELECT bloom_agg(word, 0.02) AS f FROM words;
CREATE TABLE small_words AS SELECT bloom_words_agg(word, 0.02) AS f FROM words;
CREATE TABLE large AS SELECT bloom_agg(word, 0.01, 81000000) AS f FROM words;
VACUUM (FREEZE, ANALYZE) words, probes, indexed, small, small_words, large;
CHECKPOINT;

CREATE TEMP TABLE work (name text, query text);
INSERT INTO work VALUES
  ('B-tree lookups', 'SELECT count(*) FROM probes p WHERE EXISTS (SELECT FROM indexed i WHERE i.word = p.word)'),
  ('small', 'SELECT count(*) FROM probes WHERE (SELECT f FROM small) @> word'),
  ('small words', 'SELECT count(*) FROM probes WHERE (SELECT f FROM small_words) @> word'),
  ('large', 'SELECT count(*) FROM probes WHERE (SELECT f FROM large) @> word'),
  ('small once', 'DO $$ BEGIN FOR n IN 1..10000 LOOP PERFORM f @> n::text FROM small; END LOOP; END $$'),
  ('large once', 'DO $$ BEGIN FOR n IN 1..10000 LOOP PERFORM f @> n::text FROM large; END LOOP; END $$'),
  ('index', 'CREATE INDEX built ON words (word)'),
  ('C index', 'CREATE INDEX built ON words (word COLLATE "C")'),
  ('agg', 'SELECT bloom_agg(word) IS NULL FROM words'),
  ('words agg', 'SELECT bloom_words_agg(word) IS NULL FROM words'),
  ('sized agg', 'SELECT bloom_agg(word, 0.01, 1000000) IS NULL FROM words');

CREATE FUNCTION pg_temp.seconds(query text) RETURNS float8 LANGUAGE plpgsql
SET enable_hashjoin = off SET enable_mergejoin = off SET enable_memoize = off SET client_min_messages = warning AS $$
DECLARE
  started timestamptz := clock_timestamp();
  seconds float8;
BEGIN
  EXECUTE query;
  seconds := extract(epoch FROM clock_timestamp() - started);
  DROP INDEX IF EXISTS built;
  RETURN seconds;
END $$;

-- Interleaved, best of five.
CREATE TEMP TABLE best AS
SELECT name, min(pg_temp.seconds(query)) AS seconds
FROM (SELECT name, query FROM generate_series(1, 5) round, work ORDER BY round) runs
GROUP BY name;

\echo '| Bloom filter, a million words | ms | Beside | ms | Times as fast | Target |'
\echo '|---|--:|---|--:|--:|--:|'
SELECT format('| %s | %s | %s | %s | %s | %s |', label, round(1000 * ours.seconds), peer_label,
              round(1000 * theirs.seconds), round((theirs.seconds / ours.seconds)::numeric, 2), target)
FROM (VALUES
  (1, '`@>`, 1 MB stored filter', 'small', 'a B-tree lookup per row', 'B-tree lookups', '5'),
  (2, '`@>`, 1 MB stored word filter', 'small words', 'the same', 'B-tree lookups', '5'),
  (3, '`@>`, 100 MB stored filter', 'large', 'the same', 'B-tree lookups', '2'),
  (4, '10,000 single lookups, 100 MB', 'large once', 'the same in 1 MB', 'small once', '0.33'),
  (5, '`bloom_agg`', 'agg', '`CREATE INDEX`', 'index', '5'),
  (6, '`bloom_words_agg`', 'words agg', '`CREATE INDEX`', 'index', '5'),
  (7, '`bloom_agg`', 'agg', '`CREATE INDEX`, `COLLATE "C"`', 'C index', '5'),
  (8, '`bloom_words_agg`', 'words agg', '`CREATE INDEX`, `COLLATE "C"`', 'C index', '5'),
  (9, '`bloom_agg`, count given', 'sized agg', '`CREATE INDEX`, `COLLATE "C"`', 'C index', '5')
) rows (place, label, name, peer_label, peer, target)
JOIN best ours USING (name) JOIN best theirs ON theirs.name = peer
ORDER BY place;
