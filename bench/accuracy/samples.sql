-- Turns the files' lines into samples, and runs has_profanity over them.
CREATE TABLE samples (id serial PRIMARY KEY, sample_set text, language text, body text, offensive boolean);

-- The odd lines of the spellings were used in development; the even ones are held out.
INSERT INTO samples (sample_set, language, body, offensive)
SELECT CASE place % 2 WHEN 1 THEN 'development' ELSE 'held out' END, 'en', spelling, true
FROM (SELECT split_part(line, E'\t', 1) AS spelling, row_number() OVER (ORDER BY number) AS place
      FROM lines WHERE source = 'spellings') AS spellings
WHERE lower(spelling) NOT IN (SELECT lower(line) FROM lines WHERE source = 'words');

INSERT INTO samples (sample_set, language, body, offensive)
SELECT source, language, substr(line, 3), line LIKE '1%' FROM lines WHERE source IN ('tweets', 'labelled');

INSERT INTO samples (sample_set, language, body, offensive)
SELECT source, language, CASE source WHEN 'names' THEN split_part(line, E'\t', 1) ELSE line END, false
FROM lines
WHERE source IN ('names', 'towns', 'news', 'messages', 'sayings') OR source = 'words' AND line NOT LIKE '%''%';

CREATE VIEW listed AS
SELECT *, ARRAY[language, 'en'] AS languages FROM samples
WHERE language = ANY ('{en,es,pt,fr,de,it,nl,pl,ru,tr,ar,hi,id,zh,ja,ko}');

CREATE TABLE flagged (filter text, id int);
INSERT INTO flagged SELECT 'english', id FROM samples WHERE has_profanity(body);
INSERT INTO flagged SELECT 'default', id FROM listed WHERE has_profanity(body, languages => languages);
INSERT INTO flagged SELECT 'all', id FROM listed WHERE has_profanity(body, languages => languages, categories => '{all}');
