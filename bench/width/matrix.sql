-- Times each function with each dictionary on each text, then prints slices of the matrix and its worst gaps.
CREATE TABLE spelling AS SELECT bloom_words_agg(word) AS filter FROM lines, string_to_table(line, ' ') AS word WHERE source = 'news_en';
CREATE TABLE calls AS
SELECT name, dictionary, terms, format(query, dictionary) AS query
FROM (VALUES
    ('censor', 'SELECT count(censor(body, %L)) FROM chosen'),
    ('has_profanity', 'SELECT count(has_profanity(body, %L)) FROM chosen'),
    ('has_terms', 'SELECT count(has_terms(body, %L)) FROM chosen'),
    ('profanity_report', 'SELECT count(profanity_report(body, %L)) FROM chosen'),
    ('find_name_ids', 'SELECT count(find_name_ids(body, %L)) FROM chosen'),
    ('find_names', 'SELECT count(*) FROM chosen, find_names(body, %L)'),
    ('find_terms', 'SELECT count(*) FROM chosen, find_terms(body, %L)'),
    ('replace_terms', 'SELECT count(replace_terms(body, %L, ''[{key}: {matched}]'')) FROM chosen'),
    ('explain', 'SELECT count(*) FROM chosen, wordfilter.explain(body, %L)')
) AS functions (name, query), (VALUES
    ('ten', 'ten'), ('names_800k', 'names'), ('edited_800k', 'names'), ('names_8m', 'names'), ('wordfilter.profanity', 'profanity')
) AS dictionaries (dictionary, terms)
-- Two of them differ little from has_terms and find_names, and the dictionary's size hardly shows in three others.
WHERE CASE
    WHEN name IN ('has_profanity', 'find_terms') THEN terms = 'profanity'
    WHEN name IN ('explain', 'profanity_report', 'replace_terms') THEN dictionary IN ('names_800k', 'wordfilter.profanity')
    ELSE true
END;
INSERT INTO calls VALUES
    ('censor_words', 'a word list', 'profanity',
        format('SELECT count(censor_words(body, %L)) FROM chosen', ARRAY(TABLE rude_words))),
    ('misspelled', 'a Bloom filter', 'names', 'SELECT count(*) FROM chosen, misspelled(body, (TABLE spelling))');

-- The better of two runs, unless the first is long enough to trust.
CREATE FUNCTION pg_temp.best_seconds(statement text) RETURNS float8
RETURN (SELECT CASE WHEN first > 0.3 THEN first ELSE least(first, seconds(statement)) END FROM seconds(statement) AS first);

SET jit = off;
CREATE TABLE cells AS
SELECT name, dictionary, kind, size, pg_temp.best_seconds(statement) * 1e9 / bytes AS ns_a_byte
FROM calls
JOIN (SELECT terms, kind, size, sum(octet_length(body)) AS bytes FROM texts GROUP BY 1, 2, 3) AS sets USING (terms),
    format('WITH chosen AS (SELECT body FROM texts WHERE (terms, kind, size) = (%L, %L, %L)) %s', terms, kind, size, query) AS statement;

CREATE VIEW matrix AS
SELECT name, dictionary, kind, large / medium AS growth, large,
    format('| %s | %s | %s | %s | %s | %s | %s |', name, dictionary, kind, round(small * 20), round(medium, 1), round(large, 1),
        round(large / medium, 2)) AS line
FROM (
    SELECT name, dictionary, kind,
        min(ns_a_byte) FILTER (WHERE size = '20 B')::numeric AS small,
        min(ns_a_byte) FILTER (WHERE size = '2 kB')::numeric AS medium,
        min(ns_a_byte) FILTER (WHERE size = '10 MB')::numeric AS large
    FROM cells GROUP BY 1, 2, 3
) AS sizes;

\set header '| Function | Dictionary | Text | 20 B, ns a call | 2 kB, ns a byte | 10 MB, ns a byte | 10 MB ÷ 2 kB (target: about 1) |\n|---|---|---|--:|--:|--:|--:|'
\echo '\nEach function on ordinary text:\n\n':header
SELECT line FROM matrix
WHERE kind = 'news' AND dictionary NOT IN ('ten', 'edited_800k', 'names_8m') ORDER BY name, dictionary;
\echo '\nEach dictionary and text:\n\n':header
SELECT line FROM matrix WHERE name = 'find_name_ids' ORDER BY dictionary, kind;
\echo '\nThe worst growth with the text:\n\n':header
SELECT line FROM matrix ORDER BY growth DESC LIMIT 8;
\echo '\nThe slowest of all:\n\n':header
SELECT line FROM matrix ORDER BY large DESC LIMIT 5;
