-- censor, has_profanity, profanity_report and censor_words.
\pset null (null)
SELECT wordfilter.create_dictionary('rude');
INSERT INTO rude (term, severity, category) VALUES ('darn', 1, 'mild'), ('blast', 2, NULL), ('*zork*', 3, 'insult');

SELECT censor('well, sh1t!');
SELECT censor('Darn, blast the bl4sted zorkers', 'rude');
SELECT mask, keep, censor('é blast é', 'rude', mask, keep => keep)
FROM unnest(ARRAY['#', '█', '[gone]', '']) AS mask, unnest(ARRAY[0, 1, 99]) AS keep;
SELECT min_severity, censor(body, 'rude', '*', min_severity), has_profanity('darn, blast', 'rude', min_severity)
FROM generate_series(1, 3) AS min_severity, concat('darn blast zork') AS body;

SELECT jsonb_pretty(profanity_report('oh Sh1t'));
SELECT profanity_report('all is well');
-- Offsets count characters, and "word" has no wildcards.
SELECT word FROM jsonb_array_elements(profanity_report('é😀 d4rn "zorkers"', 'rude', '[x]') -> 'bad_words_list') AS word;
SELECT profanity_report('darn zork', 'rude', '', 3) - 'bad_words_list';
-- The keys are in jsonb's own order.
SELECT report = report::text::jsonb AS round_trips, report @> '{"bad_words_list": [{"replacedLen": 4}]}' AS contains
FROM profanity_report('darn', 'rude') AS report;
-- Two rows with one spelling are one word, at the higher severity.
INSERT INTO rude (term, severity) VALUES ('DARN', 3);
SELECT censor('darn', 'rude'), report -> 'bad_words_total' AS total, report #> '{bad_words_list,0,info}' AS info
FROM profanity_report('darn', 'rude') AS report;

-- Only a null body gives null.
SELECT censor(NULL), has_profanity(NULL), profanity_report(NULL), censor_words(NULL, '{a}');
SELECT censor(''), censor(' ?! '), has_profanity(''), profanity_report('') -> 'bad_words_total' AS total;
SELECT censor('darn', NULL);
SELECT censor('clean', mask => NULL);
SELECT censor('darn', min_severity => NULL);
SELECT censor('darn', keep => NULL);
SELECT has_profanity('darn', NULL);
SELECT has_profanity('darn', min_severity => NULL);
SELECT profanity_report('darn', mask => NULL);
SELECT censor_words('darn', '{darn}', NULL);
SELECT censor('darn', min_severity => 4);
SELECT censor('darn', keep => -1);
SELECT censor(repeat('darn ', 300000), 'rude', repeat('long', 1000));

SELECT words, censor_words('d4rn it, blast it, shit', words)
FROM (VALUES ('{darn}'::text[]), ('{blast, NULL, "", *}'), ('{{darn}, {blast}}'), ('{}'), (NULL), ('{darn}')) AS v (words);
-- More lists than are cached, and a variable that changes at one call site.
DO $$
DECLARE
    words text[];
BEGIN
    FOR i IN 0..199 LOOP
        words := ARRAY['word' || chr(97 + i % 7) || 'x' || chr(97 + i % 11)];
        ASSERT censor_words('worda ' || words[1], words, '') = 'worda ';
    END LOOP;
END
$$;
CREATE TABLE notes (body text, clean text GENERATED ALWAYS AS (censor_words(body, '{darn}', '-')) STORED);
INSERT INTO notes VALUES ('oh darn'), (NULL) RETURNING *;

-- A clean text stays where it is in TOAST.
CREATE TABLE stored (body text);
ALTER TABLE stored ALTER body SET STORAGE external;
INSERT INTO stored VALUES (repeat('all is well ', 10000));
SELECT reltoastrelid AS toast, pg_relation_size(reltoastrelid) AS size_before FROM pg_class WHERE relname = 'stored' \gset
UPDATE stored SET body = censor(body);
SELECT pg_relation_size(:toast) = :size_before AS same_size, length(body) FROM stored;

DROP TABLE rude, notes, stored;
