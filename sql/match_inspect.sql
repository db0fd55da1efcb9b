-- wordfilter.explain and wordfilter.lint, in each mode.
\pset null (null)
CREATE TABLE people (id int PRIMARY KEY, name text, allow boolean);
INSERT INTO people VALUES
    (1, 'Mark Twain', NULL), (2, 'Mark Twain Prize', true), (3, 'Twain', NULL), (4, 'José Ruiz', NULL),
    (5, 'jose ruiz', NULL), (6, '?!', NULL), (7, 'Twain', NULL);
SELECT wordfilter.register('people', 'name');
SELECT key, term, start, matched, foldings, kept, reason
FROM wordfilter.explain('Mark Twain Prize for JOSE RUIZ, not Mark Twain', 'people');
SELECT * FROM wordfilter.lint('people');
-- A deleted row is no candidate.
DELETE FROM people WHERE id IN (1, 7);
SELECT term, kept FROM wordfilter.explain('Mark Twain', 'people');

SELECT wordfilter.create_dictionary('rude');
INSERT INTO rude (term) VALUES ('blast'), ('*'), ('BLAST');
SELECT * FROM wordfilter.explain('oh bl4st', 'rude');
SELECT * FROM wordfilter.lint('rude');
SELECT matched, builtin, kept FROM wordfilter.explain('oh sh1t');

SELECT wordfilter.create_dictionary('keywords', 'substring');
INSERT INTO keywords (term) VALUES ('he'), ('her'), ('he');
SELECT key, term, foldings, kept, reason FROM wordfilter.explain('HER', 'keywords');
SELECT * FROM wordfilter.lint('keywords');

SELECT count(*) FROM wordfilter.explain(NULL, 'rude');
SELECT * FROM wordfilter.explain('blast', NULL);
SELECT * FROM wordfilter.lint(NULL);

DROP TABLE people, rude, keywords;
