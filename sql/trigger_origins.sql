-- auto_tag with an origin and a count, and retag for some keys or articles.
INSERT INTO wordfilter.names VALUES (1, 'Ann Lee'), (2, 'Bob Ray'), (3, 'Cy Young'), (4, 'Di Fox');
CREATE TYPE origin AS ENUM ('auto', 'editor', 'rejected');
CREATE TABLE articles (id int PRIMARY KEY, title text, body text);
CREATE TABLE links (article_id int, person_id int, origin origin DEFAULT 'editor', n smallint, PRIMARY KEY (article_id, person_id));
CREATE VIEW tags AS SELECT article_id, string_agg(concat_ws(':', person_id, origin, n), ' ' ORDER BY person_id) AS links FROM links GROUP BY 1 ORDER BY 1;
SELECT wordfilter.auto_tag('articles', 'body', 'links', origin_column => 'n');
SELECT wordfilter.auto_tag('articles', 'body', 'links', count_column => 'origin');
SELECT wordfilter.auto_tag('articles', 'body', 'links', count_column => 'person_id');
SELECT wordfilter.auto_tag('articles', '{title,body}', 'links', origin_column => 'origin', count_column => 'n');

-- Of the links that precede their article, the editor's stay.
INSERT INTO links VALUES (1, 2, DEFAULT), (1, 3, 'auto'), (1, 1, 'auto'), (2, 4, NULL);
INSERT INTO articles VALUES (1, 'Ann Lee', 'Ann Lee, Bob Ray and Ann Lee'), (2, 'Cy Young', 'Di Fox');
TABLE tags;
-- They stay while the text gains and loses the name, and a rejected link does not come back.
UPDATE links SET origin = 'rejected' WHERE person_id = 3;
UPDATE articles SET body = 'Cy Young, Di Fox';
TABLE tags;
UPDATE articles SET body = 'Bob Ray, Bob Ray', title = NULL;
TABLE tags;
-- A link goes at the next write once its name has left the dictionary, even a write of the same text.
UPDATE wordfilter.names SET name = 'Robert Ray' WHERE id = 2;
UPDATE articles SET id = id;
TABLE tags;
UPDATE articles SET body = body;
TABLE tags;
-- The application may write a link that the trigger has written.
INSERT INTO articles VALUES (3, 'Ann Lee', 'Di Fox');
INSERT INTO links VALUES (3, 1, 'editor') ON CONFLICT (article_id, person_id) DO UPDATE SET origin = excluded.origin;
DELETE FROM articles WHERE id = 2;
TABLE tags;

-- retag corrects counts, and with prune removes automatic links and those without an article.
INSERT INTO links VALUES (3, 3, 'auto', 1), (99, 1, 'editor', 1), (99, 2, 'auto', 1);
UPDATE links SET n = 7;
CALL wordfilter.retag('articles');
TABLE tags;
CALL wordfilter.retag('articles', prune => true, where_clause => 'id = 1');
CALL wordfilter.retag('articles', prune => true, keys => '{}');
CALL wordfilter.retag('articles', prune => true, keys => '{2,4}');
TABLE tags;
CALL wordfilter.retag('articles', prune => true);
TABLE tags;

-- It writes and locks only where links change.
TRUNCATE articles, links;
INSERT INTO articles SELECT i, 'Ann Lee', CASE WHEN i % 4 = 0 THEN 'Ed Ito, Flo Orr' END FROM generate_series(1, 12) AS i;
BEGIN;
CALL wordfilter.retag('articles', prune => true);
SELECT pg_current_xact_id_if_assigned() IS NULL AS wrote_nothing;
COMMIT;
INSERT INTO wordfilter.names VALUES (5, 'Ed Ito'), (6, 'Flo Orr');
CALL wordfilter.retag('articles', keys => '{5}', where_clause => 'articles.id > 4 -- the newer ones', batch_size => 5);
SELECT id AS locked FROM articles WHERE xmax::text <> '0' ORDER BY 1;
SELECT * FROM tags WHERE links <> '1:auto:1';

\set VERBOSITY terse
CALL wordfilter.retag('articles', keys => '{five}');
CALL wordfilter.retag('articles', keys => '{NULL}');
CALL wordfilter.retag('articles', where_clause => 'true) OR (true');
CALL wordfilter.retag('articles', where_clause => 'true; DELETE FROM links');
CALL wordfilter.retag('articles', where_clause => 'missing');
\set VERBOSITY default

-- The condition runs with the caller's privileges, and the links are written with the owner's.
CREATE ROLE regress_owner;
GRANT SELECT ON wordfilter.names TO regress_owner;
ALTER TABLE articles OWNER TO regress_owner;
ALTER TABLE links OWNER TO regress_owner;
CREATE TABLE chosen AS SELECT 4 AS id;
SET ROLE regress_owner;
CALL wordfilter.retag('articles', where_clause => 'id IN (TABLE chosen)');
RESET ROLE;
CALL wordfilter.retag('articles', where_clause => 'id IN (TABLE chosen)');

-- An article that a policy hides is not gone, and neither is one of another table.
ALTER TABLE articles ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
SET ROLE regress_owner;
CALL wordfilter.retag('articles', prune => true);
RESET ROLE;
ALTER TABLE articles DISABLE ROW LEVEL SECURITY;
CREATE TABLE notes (id int PRIMARY KEY, body text);
SELECT wordfilter.auto_tag('notes', 'body', 'links', count_column => 'n');
WITH note AS (INSERT INTO notes VALUES (100, 'Ann Lee, Ann Lee')) INSERT INTO links VALUES (100, 1), (101, 1);
CALL wordfilter.retag('notes', prune => true);
SELECT * FROM tags WHERE article_id > 11;

DROP VIEW tags;
DROP TABLE articles, notes, links, chosen;
DROP TYPE origin;
DROP OWNED BY regress_owner;
DROP ROLE regress_owner;
TRUNCATE wordfilter.names;
