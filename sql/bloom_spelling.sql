-- Spell checking with a word filter.
CREATE TABLE spelling AS
SELECT bloom_words_agg(word, 1e-6) AS f
FROM unnest(ARRAY['the', 'café', 'isn''t', 'open', 'on', 'Monday', 'hocus-pocus', 'мир']) word;

-- A list as an editor may have saved it gives the same filter.
SELECT bloom_words_agg(word, 1e-6)::bytea = (SELECT f::bytea FROM spelling) AS same
FROM unnest(ARRAY[U&'\FEFFThe\000D', U&'CAFE\0301', 'isn’t', E'\topen ', U&'on\00A0', '', E'\r', NULL, 'monday',
                  'Monday', 'Hocus-Pocus', 'МИР']) word;

SELECT m.*, substr(body, start, length) = word AS points_into_text
FROM spelling, (VALUES ('“The CAFÉ isn’t opne on Monday, 3rd: Мир, мор, cafe, 4.50, hocus-pocus, on-teh!”')) t (body),
     misspelled(body, f) m;
SELECT misspelled('teh café', f) FROM spelling;
SELECT count(m) FROM spelling, unnest(ARRAY[NULL, '', '?! 42']) body, misspelled(body, f) m;
SELECT start, length FROM spelling, misspelled('the ' || repeat('é', 500000), f);
SELECT count(*) FROM spelling, misspelled(repeat('teh café ', 100000), f);

-- An exact filter knows only the spellings that it was given.
SELECT word FROM misspelled('The the', bloom_add(bloom_create(1), 'the'));
DROP TABLE spelling;

-- A filter holds UTF-8 whatever the database's encoding.
SELECT current_database() AS home, bloom_add(bloom_create(1), 'café') AS from_utf8 \gset
CREATE DATABASE bloom_latin1 ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0;
\connect bloom_latin1
SET client_encoding = 'UTF8';
CREATE EXTENSION wordfilter;
SELECT bloom_agg('café')::text = :'from_utf8' AS same;
SELECT * FROM misspelled('café thé', :'from_utf8');
\connect :home
DROP DATABASE bloom_latin1;
