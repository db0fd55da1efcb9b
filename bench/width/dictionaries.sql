-- Dictionaries of each size, and what it costs to build, lint and complete from them.
CREATE TABLE ten AS SELECT * FROM people_en WHERE id <= 10;
CREATE TABLE names_800k AS TABLE people_en;
CREATE TABLE edited_800k AS TABLE people_en;
-- Each name, and nine more that end in it and start with another's first word.
SET work_mem = '256MB';
CREATE TABLE names_8m AS
SELECT person.id + 800000 * copy AS id,
    CASE copy WHEN 0 THEN person.name ELSE split_part(other.name, ' ', 1) || ' ' || person.name END AS name
FROM people_en AS person, generate_series(0, 9) AS copy, people_en AS other
WHERE other.id = 1 + (person.id + copy * 79999) % 800000;
RESET work_mem;
CREATE TABLE sizes (dictionary regclass, terms int);
INSERT INTO sizes VALUES ('ten', 10), ('names_800k', 800000), ('names_8m', 8000000);
CREATE INDEX ON edited_800k (id);
VACUUM (FREEZE, ANALYZE) ten, names_800k, names_8m, edited_800k;
SELECT FROM unnest('{ten,names_800k,names_8m,edited_800k}'::regclass[]) AS dictionary, wordfilter.register(dictionary, 'name', 'id');

-- Nearly as many changes as an overlay takes before the image is built anew.
SELECT FROM wordfilter.warm('edited_800k');
UPDATE edited_800k SET name = name || ' Junior' WHERE id % 800 = 0;

CREATE TABLE builds AS
SELECT dictionary, terms,
    seconds(format('SELECT wordfilter.warm(%L)', dictionary), by_clock => true) AS build,
    seconds(format('SELECT count(*) FROM wordfilter.lint(%L)', dictionary)) AS lint,
    seconds(format('SELECT count(*) FROM suggest_terms(''a'', %L)', dictionary)) AS first_suggestion,
    seconds(format('SELECT count(*) FROM people_en, suggest_terms(left(name, 4), %L) WHERE id <= 10000', dictionary)) AS suggestions
FROM sizes WHERE terms > 10;

\echo '| Work | 800,000 terms | 8 million | Ratio | Target |'
\echo '|---|--:|--:|--:|--:|'
SELECT format('| %s | %s | %s | %s | %s |', work, round(small_ns), round(large_ns), round((large_ns / small_ns)::numeric, 2), target)
FROM builds AS small, builds AS large, LATERAL (VALUES
    ('Building, ns a term', small.build * 1e9 / small.terms, large.build * 1e9 / large.terms, '≤ 2'),
    ('lint, ns a term', small.lint * 1e9 / small.terms, large.lint * 1e9 / large.terms, '≤ 2'),
    ('First suggest_terms, ns a term', small.first_suggestion * 1e9 / small.terms, large.first_suggestion * 1e9 / large.terms, '≤ 2'),
    ('Later suggest_terms, ns a call', small.suggestions * 1e5, large.suggestions * 1e5, '')
) AS measured (work, small_ns, large_ns, target)
WHERE small.terms < large.terms;
