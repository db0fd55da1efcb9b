-- Links follow their articles when keys shift, and are deleted with their partition.
INSERT INTO wordfilter.names VALUES (1, 'Ann Lee'), (2, 'Bob Ray'), (3, 'Cy Young');
CREATE TABLE articles (id int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, body text);
CREATE TABLE links (serial int GENERATED ALWAYS AS IDENTITY, article_id int, person_id int, PRIMARY KEY (article_id, person_id));
CREATE VIEW tags AS SELECT article_id, string_agg(person_id || '#' || serial, ' ' ORDER BY person_id) AS links FROM links GROUP BY 1 ORDER BY 1;
SELECT wordfilter.auto_tag('articles', 'body', 'links');
INSERT INTO articles VALUES (1, 'Ann Lee'), (2, 'Ann Lee, Bob Ray'), (3, 'Cy Young');
INSERT INTO links (article_id, person_id) VALUES (1, 99);
TABLE tags;
UPDATE articles SET id = id + 1;
TABLE tags;
UPDATE articles SET id = 5 - id, body = body || ', Cy Young' WHERE id < 4;
TABLE tags;

-- Two articles share a key between statements, and a savepoint undoes the first resolution.
BEGIN;
UPDATE articles SET id = 2 WHERE id = 3;
SAVEPOINT before_delete;
DELETE FROM articles WHERE body LIKE '%Bob%';
TABLE tags;
ROLLBACK TO before_delete;
UPDATE articles SET body = 'Bob Ray' WHERE body LIKE '%Bob%';
UPDATE articles SET id = 3 WHERE body = 'Bob Ray';
COMMIT;
TABLE tags;
-- A new article takes the key before the old one is deleted.
BEGIN;
INSERT INTO articles VALUES (2, 'Bob Ray');
DELETE FROM articles WHERE id = 2 AND body <> 'Bob Ray';
COMMIT;
SELECT article_id, person_id FROM links ORDER BY 1, 2;
\set VERBOSITY terse
UPDATE articles SET id = 2;
\set VERBOSITY default
-- With no constraint at all, keys shift just as well.
ALTER TABLE articles DROP CONSTRAINT articles_pkey;
UPDATE articles SET id = id + 1;
SELECT article_id, person_id FROM links ORDER BY 1, 2;
-- So they do in a statement of more than one batch.
TRUNCATE articles;
INSERT INTO articles SELECT i, (ARRAY['Ann Lee', 'Ann Lee', 'Bob Ray'])[i % 3 + 1] FROM generate_series(1, 5000) AS i;
UPDATE articles SET id = 5001 - id;
DELETE FROM articles WHERE id % 2 = 0;
SELECT count(*), bool_and((person_id = (find_name_ids(body))[1]) IS TRUE) AS all_right FROM links FULL JOIN articles ON id = article_id;
DROP TABLE articles;
TRUNCATE links RESTART IDENTITY;

-- A statement's links are written at once, unless a trigger of the user's may look for them.
CREATE TABLE articles (id int PRIMARY KEY, body text) PARTITION BY RANGE (id);
CREATE TABLE articles_0 PARTITION OF articles FOR VALUES FROM (0) TO (10);
SELECT wordfilter.auto_tag('articles', 'body', 'links');
CREATE TABLE articles_1 PARTITION OF articles FOR VALUES FROM (10) TO (20);
CREATE SCHEMA old CREATE TABLE articles_2 PARTITION OF public.articles FOR VALUES FROM (20) TO (30);
CREATE TABLE articles_3 (body text, id int NOT NULL) PARTITION BY RANGE (id);
CREATE TABLE articles_3a PARTITION OF articles_3 FOR VALUES FROM (30) TO (35);
CREATE TABLE articles_3b PARTITION OF articles_3 FOR VALUES FROM (35) TO (40);
ALTER TABLE articles ATTACH PARTITION articles_3 FOR VALUES FROM (30) TO (40);
CREATE FUNCTION count_links() RETURNS trigger LANGUAGE plpgsql AS
    $$BEGIN RAISE NOTICE '%: % links', TG_NAME, (SELECT count(*) FROM links); RETURN NULL; END$$;
CREATE TRIGGER batch AFTER INSERT ON links EXECUTE FUNCTION count_links();
INSERT INTO articles SELECT i, 'Ann Lee' FROM generate_series(5, 35, 5) AS i;
INSERT INTO articles_1 VALUES (11, 'Bob Ray'), (12, 'Bob Ray');
DROP TRIGGER batch ON links;
CREATE TRIGGER "Audit" AFTER INSERT ON articles EXECUTE FUNCTION count_links();
INSERT INTO articles VALUES (13, 'Cy Young');
DROP TRIGGER "Audit" ON articles;
CREATE TRIGGER count_after_row AFTER INSERT ON articles FOR EACH ROW EXECUTE FUNCTION count_links();
INSERT INTO articles VALUES (1, 'Cy Young'), (2, 'Cy Young');

CREATE VIEW linked AS SELECT array_agg(article_id ORDER BY article_id) AS articles FROM links;
TABLE linked;
TRUNCATE articles_3a;
TABLE linked;
DROP TABLE articles_3;
TABLE linked;
DROP SCHEMA old CASCADE;
TABLE linked;
-- A command that fails deletes no links.
CREATE VIEW dependent_view AS TABLE articles_0;
\set VERBOSITY terse
DROP TABLE articles_0;
\set VERBOSITY default
DROP VIEW dependent_view;
ALTER TABLE articles DETACH PARTITION articles_1 CONCURRENTLY;
TABLE linked;
SELECT count(*) AS triggers_left FROM pg_trigger WHERE tgrelid = 'articles_1'::regclass;

-- A rule on the links sees each change.
CREATE TABLE audit (event text, article_id int, person_id int);
CREATE RULE added AS ON INSERT TO links DO ALSO INSERT INTO audit VALUES ('added', NEW.article_id, NEW.person_id);
CREATE RULE removed AS ON DELETE TO links DO ALSO INSERT INTO audit VALUES ('removed', OLD.article_id, OLD.person_id);
DROP TRIGGER count_after_row ON articles;
INSERT INTO articles VALUES (3, 'Ann Lee, Bob Ray');
UPDATE articles SET body = 'Bob Ray, Cy Young, Di Fox' WHERE id = 3;
INSERT INTO wordfilter.names VALUES (4, 'Di Fox');
CALL wordfilter.retag('articles');
DELETE FROM articles WHERE id = 1;
SELECT * FROM audit ORDER BY 1, 2, 3;

-- Without its links table, nothing of the rule is left.
DROP VIEW tags, linked;
DROP TABLE links CASCADE;
SELECT count(*) AS triggers_left FROM pg_trigger WHERE tgname LIKE 'AutoTag%';
DROP TABLE articles, articles_1, audit;
DROP FUNCTION count_links;
TRUNCATE wordfilter.names;
