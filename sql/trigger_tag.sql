-- auto_tag: which links each kind of write leaves.
CREATE TABLE people (id int PRIMARY KEY, name text);
INSERT INTO people VALUES (1, 'Ann Lee'), (2, 'Bob Ray'), (3, 'Cy Young'), (4, 'عادل إمام'), (9, 'Never Named');
SELECT wordfilter.register('people', 'name');
CREATE TABLE articles (id bigint PRIMARY KEY, title varchar(50), body text, views int);
CREATE TABLE links (
    article_id bigint REFERENCES articles, person_id bigint REFERENCES people ON DELETE RESTRICT,
    source text NOT NULL DEFAULT 'auto', PRIMARY KEY (article_id, person_id));
CREATE VIEW tags AS SELECT article_id, array_agg(person_id ORDER BY person_id) AS people FROM links GROUP BY 1 ORDER BY 1;
SELECT wordfilter.auto_tag('articles', ARRAY['title', 'body'], 'links', 'people');

-- One link for each person, and no name across two columns.
INSERT INTO articles VALUES (1, 'Ann Lee', 'Ann Lee met Bob Ray'), (2, 'Cy', 'Young'), (3, NULL, 'فيلم لعادل إمام'), (4, NULL, NULL);
SELECT * FROM links ORDER BY 1, 2;
BEGIN;
INSERT INTO articles VALUES (5, 'Cy Young');
ROLLBACK;

-- An UPDATE removes only what the old text gave: 9 was added by hand, and the title still gives 1.
INSERT INTO links VALUES (1, 9, 'hand');
UPDATE articles SET body = 'Cy Young' WHERE id = 1;
TABLE tags;
-- The same values change nothing, not even a link that was removed by hand.
DELETE FROM links WHERE person_id = 3;
UPDATE articles SET title = title || '', body = 'Cy Young', views = 1 WHERE id = 1;
TABLE tags;
-- Links follow a new key, and go with their article, under a plain foreign key.
UPDATE articles SET id = 11, title = 'Bob Ray' WHERE id = 1;
DELETE FROM articles WHERE id = 3;
TABLE tags;

COPY articles (id, body) FROM stdin;
20	Ann Lee
21	Bob Ray and Ann Lee
\.
INSERT INTO articles (id, body) VALUES (20, 'Bob Ray'), (22, 'Cy Young') ON CONFLICT (id) DO UPDATE SET body = excluded.body;
INSERT INTO articles (id, body) VALUES (21, 'Cy Young') ON CONFLICT DO NOTHING;
TABLE tags;
MERGE INTO articles USING (VALUES (20, NULL), (21, 'Cy Young'), (23, 'Ann Lee')) AS new (id, body) ON articles.id = new.id
WHEN MATCHED AND new.body IS NULL THEN DELETE
WHEN MATCHED THEN UPDATE SET body = new.body
WHEN NOT MATCHED THEN INSERT (id, body) VALUES (new.id, new.body);
TABLE tags;

-- A link that comes with the article is kept, a new name counts at once, and a long text is read from TOAST.
TRUNCATE articles, links;
BEGIN;
INSERT INTO people VALUES (5, 'Di Fox');
WITH article AS (INSERT INTO articles VALUES (1, 'Ann Lee', repeat('la ', 500000) || 'Di Fox'))
INSERT INTO links VALUES (1, 1, 'hand');
COMMIT;
SELECT * FROM links ORDER BY 1, 2;
UPDATE articles SET body = NULL;
TABLE tags;

-- A second call replaces the first; another links table gets a trigger of its own.
SELECT wordfilter.auto_tag('articles', 'title', 'links', 'people');
CREATE TABLE mentions (post text, who numeric);
SELECT wordfilter.auto_tag('articles', '{body,body}', 'mentions', 'people', 'post', 'who');
SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = 'articles'::regclass AND NOT tgisinternal ORDER BY tgname \g (format=unaligned)
INSERT INTO articles VALUES (2, 'Bob Ray', 'Cy Young, Cy Young');
UPDATE articles SET body = 'Cy Young, Di Fox' WHERE id = 2;
TABLE tags;
SELECT * FROM mentions ORDER BY 1, 2;
-- With no foreign key, TRUNCATE removes the links of its own articles.
INSERT INTO mentions VALUES ('elsewhere', 1);
TRUNCATE articles, links;
TABLE mentions;

SELECT wordfilter.drop_triggers('articles');
SELECT wordfilter.drop_triggers('articles');
INSERT INTO articles VALUES (1, 'Ann Lee');
TABLE tags;

-- Keys in their own types, and a foreign key to a column that is not the primary key.
CREATE DOMAIN handle AS varchar(10) CHECK (VALUE <> '');
CREATE TABLE users (handle handle PRIMARY KEY, name text);
INSERT INTO users VALUES ('ann', 'Ann Lee'), ('b''b', 'Bob Ray');
SELECT wordfilter.register('users', 'name');
CREATE TABLE posts (id serial PRIMARY KEY, slug uuid UNIQUE, body text);
CREATE TABLE post_users (article_id uuid REFERENCES posts (slug) DEFERRABLE INITIALLY DEFERRED, person_id handle, UNIQUE (person_id, article_id));
SELECT wordfilter.auto_tag('posts', 'body', 'post_users', 'users');
INSERT INTO posts (slug, body) VALUES (md5('1')::uuid, 'Ann Lee'), (NULL, 'Ann Lee');
UPDATE posts SET body = 'Bob Ray';
UPDATE posts SET slug = md5('2')::uuid WHERE slug IS NULL;
SELECT * FROM post_users ORDER BY 1, 2;
UPDATE posts SET slug = NULL WHERE id = 1;
TABLE post_users;

-- Keys that are equal are one person, whatever their representation.
CREATE TABLE aliases (code numeric, name text);
INSERT INTO aliases VALUES (1.0, 'Ann Lee'), (1.00, 'Annie');
SELECT wordfilter.register('aliases', 'name', 'code');
CREATE INDEX ON mentions (post);
SELECT wordfilter.auto_tag('articles', 'body', 'mentions', 'aliases', 'post', 'who');
INSERT INTO articles (id, body) VALUES (7, 'Annie is Ann Lee');
SELECT count(*) FROM mentions WHERE post = '7';

DROP VIEW tags;
DROP TABLE aliases, people, articles, links, mentions, users, posts, post_users;
DROP DOMAIN handle;
