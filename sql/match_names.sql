-- Names as they are really written: inflected, shortened, and in their other spellings.
CREATE TABLE people (id int PRIMARY KEY, name text, tenant text);
INSERT INTO people VALUES (1, 'Лев Толстой'), (2, 'Lech Wałęsa'), (3, 'Marie Curie'), (4, 'J. K. Rowling');
INSERT INTO people VALUES (5, 'Pierre Curie', 'a');
SELECT wordfilter.register('people', 'name', scope_column => 'tenant', inflect => '{ru,pl}', short_forms => true);

SELECT key, matched, start FROM find_terms('О Льве Николаевиче Толстом: книги Толстого. List do Lecha Wałęsy.', 'people');
SELECT censor('Curie, Marie (1867). Later M. Curie met Pierre Curie and JK Rowling.', 'people', '[X]');
SELECT censor('<h1>Curie wins</h1><p>by <b>Marie</b> S. Curie</p>', 'people', '[X]', format => 'html');
SELECT term, matched, foldings, kept FROM wordfilter.explain('Льва Толстого, или Толстой', 'people');

-- A surname that fits two people counts for neither, but only where the call sees both.
SELECT scope, censor('Marie Curie and Pierre Curie. Curie won.', 'people', '[X]', scope => scope)
FROM (VALUES ('a'), ('b')) AS calls (scope);

-- Edits count at once.
BEGIN;
INSERT INTO people VALUES (6, 'Анна Ахматова');
DELETE FROM people WHERE id = 1;
SELECT key, matched FROM find_terms('Льву Толстому и Анне Ахматовой: Толстой, Ахматова', 'people');
ROLLBACK;

SELECT term FROM suggest_terms('jk', 'people');
INSERT INTO people VALUES (7, 'JK Rowling'), (8, 'Curie*'), (9, 'Ke$ha'), (10, 'Pierre Curie');
SELECT * FROM wordfilter.lint('people') ORDER BY term;

DROP TABLE people;
