-- Dictionaries keep their rows and settings.
SELECT dictionary::text, mode FROM wordfilter.dictionaries ORDER BY 1;
SELECT censor('fr4k, damn, sh1t'), censor('frak, shit', min_severity => 3) AS severe;
SELECT * FROM find_names('Ada Lovelace');
SELECT person_id, matched FROM find_names('وعادل إمام, mcAdel Emam, Alan Turing, Alan M. Turing', 'people');
SELECT term, start FROM find_terms('PostgreSQL, mysql', 'keywords');

-- They still follow edits, and hand out new IDs.
INSERT INTO people VALUES (4, 'Edsger Dijkstra');
DELETE FROM people WHERE id = 2;
SELECT find_name_ids('Grace Hopper met Edsger Dijkstra', 'people');
INSERT INTO wordfilter.profanity (term) VALUES ('gorram');
SELECT censor('gorram'), count(DISTINCT id) AS ids FROM wordfilter.profanity;

-- Triggers still fire.
INSERT INTO articles VALUES (2, 'Edsger Dijkstra', 'on Adel Emam');
SELECT * FROM article_people ORDER BY 1, 2;
DELETE FROM articles WHERE id = 1;
SELECT * FROM article_people ORDER BY 1, 2;
INSERT INTO comments VALUES (2, 'g0rram it');
SELECT id, body, report #> '{body,bad_words_total}' AS total FROM comments ORDER BY id;
INSERT INTO handles VALUES ('frak');
SELECT * FROM handles;

-- Filters keep their items and their kind.
SELECT bool_and(filter @> ('item ' || n)) AS has_all, bool_or(filter @> ('other ' || n)) AS has_others
FROM filters, generate_series(1, 100) AS n WHERE name = 'exact';
SELECT word FROM filters, misspelled('Don’t spel CAFÉ', filter) WHERE name = 'words';
