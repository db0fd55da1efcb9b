-- Both triggers on partitioned tables.
INSERT INTO wordfilter.names VALUES (1, 'Ann Lee'), (2, 'Bob Ray'), (3, 'Cy Young');
CREATE TABLE articles (id int, year int, body text, PRIMARY KEY (id, year)) PARTITION BY LIST (year);
CREATE TABLE articles_1 PARTITION OF articles FOR VALUES IN (1);
CREATE TABLE links (article_id int, person_id int, PRIMARY KEY (article_id, person_id));
SELECT wordfilter.auto_tag('articles', 'body', 'links');
-- A later partition, with its columns in another order.
CREATE TABLE articles_2 (body text, year int NOT NULL, id int NOT NULL);
ALTER TABLE articles ATTACH PARTITION articles_2 FOR VALUES IN (2);
CREATE VIEW tags AS SELECT article_id, array_agg(person_id ORDER BY person_id) AS people FROM links GROUP BY 1 ORDER BY 1;

INSERT INTO articles VALUES (1, 1, 'Ann Lee, Bob Ray'), (2, 1, 'Bob Ray');
INSERT INTO articles_2 VALUES ('Cy Young', 2, 3);
-- A move keeps the links as they are, with what was added and removed by hand.
INSERT INTO links VALUES (1, 99);
DELETE FROM links WHERE (article_id, person_id) = (1, 2);
UPDATE articles SET year = 3 - year;
TABLE tags;
-- A move that also changes the text and the key is an UPDATE like any other.
UPDATE articles SET year = 1, id = 10, body = 'Cy Young' WHERE id = 1;
DELETE FROM articles WHERE id = 2;
TABLE tags;

ALTER TABLE articles RENAME body TO story;
INSERT INTO articles VALUES (4, 1, 'Ann Lee'), (5, 2, 'Ann Lee');
SELECT wordfilter.drop_triggers('articles_1');
ALTER TABLE articles DETACH PARTITION articles_2;
INSERT INTO articles_2 VALUES ('Cy Young', 2, 6);
TABLE tags;
ALTER TABLE articles ATTACH PARTITION articles_2 FOR VALUES IN (2);
CALL wordfilter.retag('articles');
TRUNCATE articles;
TABLE tags;

-- A foreign key of several columns is filled in, and follows a move.
SELECT wordfilter.drop_triggers('articles');
ALTER TABLE links ADD article_year int NOT NULL, ADD FOREIGN KEY (article_id, article_year) REFERENCES articles;
SELECT wordfilter.auto_tag('articles', 'story', 'links');
INSERT INTO articles VALUES (1, 1, 'Ann Lee'), (2, 1, 'Bob Ray');
UPDATE articles SET year = 2 WHERE id = 1;
DELETE FROM articles WHERE id = 2;
TABLE links;

-- With the trigger on one partition only, an article that leaves loses its links, and one that comes in is another.
SELECT wordfilter.drop_triggers('articles');
CREATE TABLE recent_links (article_id int, person_id int, PRIMARY KEY (article_id, person_id));
SELECT wordfilter.auto_tag('articles_1', 'story', 'recent_links', key_column => 'id');
DELETE FROM links;
INSERT INTO articles VALUES (3, 1, 'Cy Young');
UPDATE articles SET year = 3 - year;
SELECT * FROM recent_links ORDER BY 1;

-- A tenant's column is filled in too; without it, an ID would not be enough.
CREATE TABLE posts (tenant int, id int, body text, PRIMARY KEY (tenant, id));
CREATE TABLE post_links (article_id int, person_id int);
SELECT wordfilter.auto_tag('posts', 'body', 'post_links');
ALTER TABLE post_links ADD tenant int, ADD PRIMARY KEY (tenant, article_id, person_id);
SELECT wordfilter.auto_tag('posts', 'body', 'post_links');
INSERT INTO posts VALUES (1, 1, 'Ann Lee'), (2, 1, 'Bob Ray');
DELETE FROM posts WHERE tenant = 1;
TABLE post_links;

-- A move neither censors a row again nor rejects an old one.
CREATE TABLE messages (room int, body text, nick text, report jsonb) PARTITION BY LIST (room);
CREATE TABLE messages_1 PARTITION OF messages FOR VALUES IN (1);
CREATE TABLE messages_2 (report jsonb, nick text, body text, room int);
ALTER TABLE messages ATTACH PARTITION messages_2 FOR VALUES IN (2);
INSERT INTO messages VALUES (1, 'old shit', 'shit');
SELECT wordfilter.auto_censor('messages', 'body', report_column => 'report');
SELECT wordfilter.auto_censor('messages', 'nick', 'reject');
INSERT INTO messages VALUES (1, 'new shit', 'ann');
UPDATE messages SET room = 2;
SELECT room, body, nick, report #> '{body,bad_words_total}' AS total FROM messages ORDER BY body;
UPDATE messages SET room = 1, body = 'shit, shit' WHERE nick = 'ann' RETURNING body, report #> '{body,bad_words_total}' AS total;
-- An UPDATE that stays in its partition lets no other row through.
MERGE INTO messages USING (VALUES (2), (3)) AS new (room) ON messages.room = new.room
WHEN MATCHED THEN UPDATE SET room = 2
WHEN NOT MATCHED THEN INSERT VALUES (2, 'old shit', 'shit');

DROP VIEW tags;
DROP TABLE articles, links, recent_links, posts, post_links, messages;
TRUNCATE wordfilter.names;
