-- For each kind of dictionary, 10 MB of ordinary text, of matches and of near misses, whole and in pieces.
CREATE TABLE rude_words AS SELECT line AS word FROM lines WHERE source = 'words' AND censor(line, mask => '') = '';
CREATE TABLE phrases (terms text, kind text, phrase text);
INSERT INTO phrases SELECT terms, 'news', line FROM unnest('{ten,names,profanity}'::text[]) AS terms, lines WHERE source = 'news_en';
INSERT INTO phrases SELECT 'ten', 'all matches', name FROM ten;
INSERT INTO phrases SELECT 'names', 'all matches', name FROM people_en WHERE id % 4 = 0 AND name ~ '^[ -~]+$';
INSERT INTO phrases SELECT 'profanity', 'all matches', word FROM rude_words;
INSERT INTO phrases SELECT terms, 'near misses', left(phrase, -1) || 'qz' FROM phrases WHERE kind = 'all matches';

CREATE TABLE texts (terms text, kind text, size text, body text) PARTITION BY LIST (size);
CREATE TABLE texts_20 PARTITION OF texts FOR VALUES IN ('20 B');
CREATE TABLE texts_2k PARTITION OF texts FOR VALUES IN ('2 kB');
CREATE TABLE texts_10m PARTITION OF texts FOR VALUES IN ('10 MB');
ALTER TABLE texts ALTER body SET STORAGE external;
ALTER TABLE texts_2k SET (toast_tuple_target = 8160);

-- In two steps, since substr counts characters from the start of its text.
CREATE FUNCTION pg_temp.pieces(body text, size int, count int) RETURNS SETOF text STRICT LANGUAGE sql AS $$
    SELECT substr(part, 1 + j * size, size)
    FROM generate_series(0, count / 50 - 1) AS i, substr(body, 1 + i * 50 * size, 50 * size) AS part, generate_series(0, 49) AS j
$$;

INSERT INTO texts
SELECT terms, kind, '10 MB', left(repeat(joined, 1 + 10000000 / length(joined)), 10000000)
FROM (SELECT terms, kind, string_agg(phrase || ', ', '') AS joined FROM phrases GROUP BY 1, 2) AS each;
INSERT INTO texts SELECT terms, kind, '2 kB', piece FROM texts_10m, pg_temp.pieces(left(body, 2000000), 2000, 1000) AS piece;
INSERT INTO texts SELECT terms, kind, '20 B', piece FROM texts_10m, pg_temp.pieces(left(body, 200000), 20, 10000) AS piece;
CREATE INDEX ON texts (terms, kind);
VACUUM (FREEZE, ANALYZE) texts;
