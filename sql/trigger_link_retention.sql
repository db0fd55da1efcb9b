-- The trigger removes no link that may be another article's, or that a foreign key protects.
INSERT INTO wordfilter.names VALUES (1, 'Ann Lee'), (2, 'Bob Ray'), (3, 'Cy Young');
CREATE TABLE articles (tenant int, id int, body text, PRIMARY KEY (tenant, id)) PARTITION BY LIST (tenant);
CREATE TABLE articles_1 PARTITION OF articles FOR VALUES IN (1);
CREATE TABLE articles_2 PARTITION OF articles FOR VALUES IN (2);
CREATE TABLE links (article_id bigint, person_id int, origin text DEFAULT 'editor', PRIMARY KEY (article_id, person_id));
CREATE FUNCTION list_links() RETURNS text LANGUAGE plpgsql AS
    $$BEGIN RETURN (SELECT string_agg(format('%s:%s:%s', article_id, person_id, origin), ' ' ORDER BY article_id, person_id) FROM links); END$$;
SELECT wordfilter.auto_tag('articles', 'body', 'links', origin_column => 'origin');
\pset format unaligned
\pset tuples_only on

-- Tenant 1's article 7 keeps its links, whatever happens to tenant 2's.
INSERT INTO articles VALUES (1, 7, 'Ann Lee');
INSERT INTO links VALUES (7, 9);
INSERT INTO articles VALUES (2, 7, 'nobody');
UPDATE articles SET body = 'Bob Ray' WHERE tenant = 2;
CALL wordfilter.retag('articles_2', prune => true);
SELECT list_links();
UPDATE articles SET id = 8 WHERE tenant = 2;
SELECT list_links();
DELETE FROM articles WHERE tenant = 2;
INSERT INTO articles VALUES (2, 7, 'nobody');
DELETE FROM articles WHERE tenant = 2;
SELECT list_links();
INSERT INTO articles VALUES (2, 7, 'nobody'), (2, 8, 'Cy Young');
TRUNCATE articles_2;
SELECT list_links();
INSERT INTO articles VALUES (2, 7, 'nobody'), (2, 8, 'Cy Young');
DROP TABLE articles_2;
SELECT list_links();
-- Once the key is its own again, its links are exact.
UPDATE articles SET body = body;
SELECT list_links();

-- The same holds for another table that writes to these links.
CREATE TABLE notes (id text PRIMARY KEY, body text);
CREATE CAST (text AS bigint) WITH INOUT AS ASSIGNMENT;
SELECT wordfilter.auto_tag('notes', 'body', 'links', origin_column => 'origin');
DROP CAST (text AS bigint);
INSERT INTO notes VALUES ('7', 'nobody'), ('8', 'Cy Young');
INSERT INTO articles VALUES (1, 8, 'nobody');
DELETE FROM articles WHERE id = 8;
SELECT list_links();
DELETE FROM notes;
SELECT list_links();
DROP TABLE notes;

-- Detaching removes only what retag restores.
ALTER TABLE articles DETACH PARTITION articles_1;
SELECT list_links();
ALTER TABLE articles ATTACH PARTITION articles_1 FOR VALUES IN (1, 2);
CALL wordfilter.retag('articles');
SELECT list_links();

-- An article that replaces another in one statement inherits nothing, and the last holder takes the links along.
WITH deleted AS (DELETE FROM articles RETURNING id) INSERT INTO articles SELECT 2, id, 'Bob Ray' FROM deleted;
SELECT list_links();
INSERT INTO articles VALUES (1, 7, 'Cy Young');
DELETE FROM articles;
SELECT list_links();
DROP TABLE articles, links;

-- Runs `command` on article 1, which has an automatic link and maybe an editor's, and rolls back.
CREATE FUNCTION try_action(action text, origin_column text, has_editor_link boolean, command text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    CREATE TABLE articles (id int PRIMARY KEY, body text);
    EXECUTE format('CREATE TABLE links (article_id int DEFAULT 0 REFERENCES articles %s, person_id int,
                                        origin text DEFAULT ''unknown'', UNIQUE (article_id, person_id))', action);
    PERFORM wordfilter.auto_tag('articles', 'body', 'links', origin_column => origin_column);
    INSERT INTO articles VALUES (0, 'nobody'), (1, 'Ann Lee');
    INSERT INTO links SELECT 1, 9, 'editor' WHERE has_editor_link;
    EXECUTE command;
    RAISE '%', coalesce(list_links(), 'no links');
EXCEPTION
    WHEN integrity_constraint_violation THEN RETURN 'refused';
    WHEN raise_exception THEN RETURN SQLERRM;
END
$$;
\pset tuples_only off
SELECT event || action AS action, try_action(event || action, 'origin', true, command) AS with_editor_link,
       try_action(event || action, 'origin', false, command) AS automatic_only,
       try_action(event || action, NULL, true, command) AS no_origin_column
FROM (VALUES ('ON DELETE ', 'DELETE FROM articles WHERE id = 1'),
             ('ON UPDATE ', 'UPDATE articles SET id = 2 WHERE id = 1')) AS events (event, command),
     unnest('{CASCADE,NO ACTION,RESTRICT,SET NULL,SET DEFAULT}'::text[]) AS action
ORDER BY 1;

DROP FUNCTION try_action, list_links;
TRUNCATE wordfilter.names;
