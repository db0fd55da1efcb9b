-- Set-up calls check at once, and what they install survives changes to the schema.
CREATE TABLE people (id int PRIMARY KEY, name text);
INSERT INTO people VALUES (1, 'Ann Lee'), (2, 'Bob Ray');
CREATE TABLE articles (id int PRIMARY KEY, title text, body text, views int, loud text GENERATED ALWAYS AS (upper(title)) STORED);
CREATE TABLE links (article_id int, person_id int, other uuid, PRIMARY KEY (article_id, person_id));
CREATE TABLE keyless (number int, body text);
CREATE VIEW a_view AS TABLE keyless;

SELECT wordfilter.auto_tag('articles', ARRAY['body'], 'links', 'people');
SELECT wordfilter.register('people', 'name');
SELECT wordfilter.auto_tag('articles', ARRAY['Body'], 'links', 'people');
SELECT wordfilter.auto_tag('articles', ARRAY['views'], 'links', 'people');
SELECT wordfilter.auto_tag('articles', ARRAY[]::text[], 'links', 'people');
SELECT wordfilter.auto_tag('articles', ARRAY[NULL], 'links', 'people');
SELECT wordfilter.auto_tag('articles', ARRAY['body'], NULL, 'people');
SELECT wordfilter.auto_tag('articles', ARRAY['body'], 'articles', 'people');
SELECT wordfilter.auto_tag('articles', ARRAY['body'], 'a_view', 'people');
SELECT wordfilter.auto_tag('articles', ARRAY['body'], 'links', 'people', 'post_id');
SELECT wordfilter.auto_tag('articles', ARRAY['body'], 'links', 'people', person_column => 'other');
SELECT wordfilter.auto_tag('articles', ARRAY['body'], 'links', 'people', person_column => 'article_id');
SELECT wordfilter.auto_tag('keyless', ARRAY['body'], 'links', 'people');
ALTER TABLE links ALTER other SET NOT NULL;
SELECT wordfilter.auto_tag('articles', ARRAY['body'], 'links', 'people');
ALTER TABLE links DROP other;
SELECT wordfilter.auto_censor('a_view', ARRAY['body']);
SELECT wordfilter.auto_censor('articles', ARRAY['loud']);
SELECT wordfilter.auto_censor('articles', ARRAY['body'], 'drop');
SELECT wordfilter.auto_censor('articles', ARRAY['body'], mask => NULL);
SELECT wordfilter.auto_censor('articles', ARRAY['body'], min_severity => 0);
SELECT wordfilter.auto_censor('articles', ARRAY['body'], report_column => 'title');
SELECT wordfilter.auto_censor('articles', ARRAY['body'], report_column => 'report');
SELECT wordfilter.auto_censor('articles', NULL);
SELECT wordfilter.drop_triggers(NULL);
SELECT count(*) AS triggers FROM pg_trigger WHERE tgrelid IN ('articles'::regclass, 'keyless'::regclass);

SELECT wordfilter.auto_tag('keyless', 'body', 'links', 'people', key_column => 'number');
INSERT INTO keyless VALUES (100, 'Bob Ray');
TABLE links;
DROP VIEW a_view;
DROP TABLE keyless;
DELETE FROM links;

-- Everything can be renamed, moved and retyped, with any name.
ALTER TABLE articles DROP loud, ADD report jsonb;
SELECT wordfilter.auto_tag('articles', '{title,body}', 'links', 'people');
SELECT wordfilter.auto_censor('articles', '{title,body}', mask => '\''=', report_column => 'report');
INSERT INTO articles VALUES (1, 'Ann Lee', 'shit') RETURNING body;
CREATE SCHEMA "odd schema";
ALTER TABLE articles RENAME id TO "the ""key""";
ALTER TABLE articles RENAME body TO "a=b\'; --";
ALTER TABLE articles RENAME report TO "Report";
ALTER TABLE articles ADD body text;
ALTER TABLE links RENAME article_id TO link;
ALTER TABLE links RENAME person_id TO "select";
ALTER TABLE links RENAME TO "links; DROP TABLE x";
ALTER TABLE "links; DROP TABLE x" SET SCHEMA "odd schema";
ALTER TABLE people RENAME TO persons;
ALTER TABLE persons ALTER id TYPE bigint;
ALTER TABLE articles ALTER "the ""key""" TYPE bigint, ALTER title TYPE varchar(99);
ALTER TABLE "odd schema"."links; DROP TABLE x" ALTER link TYPE numeric, ALTER "select" TYPE text;
ALTER TABLE articles RENAME TO article;
INSERT INTO article VALUES (2, NULL, 'Bob Ray, shit', 0, NULL, 'Ann Lee, shit')
RETURNING "a=b\'; --", body, jsonb_path_query_array("Report", '$.keyvalue().key');
UPDATE article SET title = 'Bob Ray' WHERE "the ""key""" = 1;
CALL wordfilter.retag('article', true);
SELECT * FROM "odd schema"."links; DROP TABLE x" ORDER BY 1, 2;

-- So can a schema or a type, while this connection has the trigger's statements prepared.
UPDATE article SET title = 'Ann Lee' WHERE "the ""key""" = 1;
ALTER SCHEMA "odd schema" RENAME TO other;
UPDATE article SET title = 'Bob Ray' WHERE "the ""key""" = 1;
ALTER SCHEMA other RENAME TO "odd schema";
CREATE TYPE day AS ENUM ('mon');
CREATE TABLE days (id day PRIMARY KEY, body text);
CREATE TABLE day_links (article_id day PRIMARY KEY, person_id int);
SELECT wordfilter.auto_tag('days', 'body', 'day_links', 'persons');
INSERT INTO days VALUES ('mon', 'Ann Lee');
ALTER TYPE day RENAME TO weekday;
UPDATE days SET body = 'Bob Ray';
TABLE day_links;
DROP TABLE days, day_links;
DROP TYPE weekday;

-- A dropped column is skipped, and one that no longer holds text is an error.
ALTER TABLE article DROP "a=b\'; --", DROP "Report";
INSERT INTO article VALUES (3, 'Ann Lee, shit') RETURNING title;
ALTER TABLE article ALTER title TYPE int USING 0;
INSERT INTO article VALUES (4, 0);
SELECT wordfilter.drop_triggers('article');
INSERT INTO article VALUES (4, 0);

-- A table of a composite type is renamed through its type.
CREATE TYPE note AS (body text);
CREATE TABLE notes OF note;
SELECT wordfilter.auto_censor('notes', 'body');
ALTER TYPE note RENAME ATTRIBUTE body TO story CASCADE;
INSERT INTO notes VALUES ('shit') RETURNING story;

-- Triggers made by hand are refused when they fire.
CREATE TRIGGER by_hand BEFORE INSERT ON notes FOR EACH ROW EXECUTE FUNCTION wordfilter.censor_row('story');
INSERT INTO notes VALUES ('shit');
CREATE OR REPLACE TRIGGER by_hand BEFORE INSERT ON notes EXECUTE FUNCTION wordfilter.tag_row();
INSERT INTO notes VALUES ('shit');

SELECT wordfilter.drop_triggers('notes');
-- So is a rule that has lost its dependency trigger.
SELECT wordfilter.auto_censor('notes', 'story');
DROP TRIGGER wordfilter_anchor_1 ON notes;
INSERT INTO notes VALUES ('shit');
SELECT wordfilter.drop_triggers('notes');
SELECT count(*) AS triggers FROM pg_trigger WHERE tgrelid = 'notes'::regclass;

DROP TABLE notes, article, persons, "odd schema"."links; DROP TABLE x";
DROP TYPE note;
DROP SCHEMA "odd schema";
