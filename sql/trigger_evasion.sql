-- No other trigger, child table or swap of columns lets a text bypass auto_censor.
CREATE TABLE comments (body text, signature text, seen text, report jsonb);
SELECT wordfilter.auto_censor('comments', 'body', report_column => 'report');
CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.seen := NEW.body; RETURN NEW; END';
CREATE FUNCTION add_signature() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN NEW.body := NEW.body || coalesce(NEW.signature, ''''); RETURN NEW; END';
CREATE TRIGGER "A_look" BEFORE INSERT OR UPDATE ON comments FOR EACH ROW EXECUTE FUNCTION look();
CREATE TRIGGER zz_sign BEFORE INSERT OR UPDATE ON comments FOR EACH ROW EXECUTE FUNCTION add_signature();
INSERT INTO comments VALUES ('oh shit', NULL), ('oh shit', ', you bitch')
RETURNING body, seen, jsonb_path_query_array(report, '$.body.bad_words_list[*].word') AS words;
UPDATE comments SET signature = ', crap' WHERE signature IS NULL
RETURNING body, seen, jsonb_path_query_array(report, '$.body.bad_words_list[*].word') AS words;
ALTER TRIGGER zz_sign ON comments RENAME TO "подпись";
SELECT tgname FROM pg_trigger WHERE tgrelid = 'comments'::regclass ORDER BY 1;
INSERT INTO comments VALUES ('hello', ', shit') RETURNING body;
-- The main trigger disables both.
ALTER TABLE comments DISABLE TRIGGER "подпись~wordfilter_censor_1";
INSERT INTO comments VALUES ('shit') RETURNING body;
-- An error names the same constraint, whatever the trigger is renamed to.
SELECT wordfilter.auto_censor('comments', 'body', 'reject');
DO $$
DECLARE
    name text;
BEGIN
    INSERT INTO comments VALUES ('hello', ', shit');
EXCEPTION WHEN check_violation THEN
    GET STACKED DIAGNOSTICS name = CONSTRAINT_NAME;
    RAISE NOTICE '%', name;
END
$$;
DROP TABLE comments;

-- The same for a trigger on one partition, and for an upsert.
CREATE TABLE comments (id int PRIMARY KEY, body text, signature text, report jsonb) PARTITION BY LIST (id);
SELECT wordfilter.auto_censor('comments', 'body', report_column => 'report');
CREATE TABLE comments_1 (LIKE comments);
CREATE TRIGGER zz_sign BEFORE INSERT OR UPDATE ON comments_1 FOR EACH ROW EXECUTE FUNCTION add_signature();
ALTER TABLE comments ATTACH PARTITION comments_1 DEFAULT;
INSERT INTO comments VALUES (1, 'hello', ', shit'), (2, 'hello', NULL) RETURNING body;
INSERT INTO comments VALUES (2, 'shit, shit') ON CONFLICT (id) DO UPDATE SET body = excluded.body
RETURNING body, report #> '{body,bad_words_total}' AS total;
DROP TABLE comments;

-- Children, from before the set-up and after it.
CREATE TABLE posts (body text);
CREATE TABLE replies () INHERITS (posts);
INSERT INTO replies VALUES ('old shit');
SELECT wordfilter.auto_censor('posts', 'body');
CREATE TABLE titled (title text);
SELECT wordfilter.auto_censor('titled', 'title', mask => '#');
CREATE TABLE threads () INHERITS (replies, titled);
CREATE TABLE drafts (number int, body text);
ALTER TABLE drafts INHERIT posts;
INSERT INTO threads VALUES ('shit', 'shit') RETURNING *;
INSERT INTO drafts VALUES (1, 'fine');
CALL wordfilter.recensor('posts');
ALTER TABLE posts RENAME body TO story;
UPDATE posts SET story = story || ', crap' RETURNING tableoid::regclass, story;
SELECT wordfilter.drop_triggers('replies');
ALTER TABLE drafts NO INHERIT posts;
UPDATE drafts SET story = 'shit' RETURNING story;
SELECT wordfilter.drop_triggers('posts');
SELECT tgrelid::regclass, tgname FROM pg_trigger WHERE tgname ~ 'wordfilter_(censor|anchor)' ORDER BY tgrelid::regclass::text, 2;
DROP TABLE posts, replies, titled, threads, drafts;

-- A column that replaces a censored one is censored, however the two are swapped.
CREATE TABLE notes (body text, report jsonb);
SELECT wordfilter.auto_censor('notes', 'body', report_column => 'report');
ALTER TABLE notes ADD new_body varchar(99);
ALTER TABLE notes RENAME body TO old_body;
ALTER TABLE notes RENAME new_body TO body;
INSERT INTO notes (old_body, body) VALUES ('shit', 'shit') RETURNING old_body, body;
ALTER TABLE notes DROP old_body;
ALTER TABLE notes RENAME body TO older_body;
ALTER TABLE notes RENAME report TO old_report;
ALTER TABLE notes DROP older_body, ADD body text, ADD report jsonb;
INSERT INTO notes (body) VALUES ('shit') RETURNING body, report #> '{body,bad_words_total}' AS total;
ALTER TABLE notes DROP body;
ALTER TABLE notes ADD body text;
INSERT INTO notes (body) VALUES ('shit') RETURNING body;
DROP TABLE notes;

-- Triggers as a dump of version 0.1.0 has them are converted, and keep their enabled state.
INSERT INTO wordfilter.names VALUES (1, 'Ann Lee');
CREATE TABLE articles (id int PRIMARY KEY, body text, seen text) PARTITION BY LIST (id);
CREATE TABLE articles_1 PARTITION OF articles DEFAULT;
CREATE TABLE links (article_id int, person_id int, PRIMARY KEY (article_id, person_id));
CREATE TRIGGER "AutoTag_1" AFTER INSERT OR DELETE OR UPDATE ON articles FOR EACH ROW
WHEN ('wordfilter.names'::regclass IS NOT NULL AND 'links'::regclass IS NOT NULL)
EXECUTE FUNCTION wordfilter.tag_row('text=body', 'key=id', 'link_key=article_id', 'link_person=person_id');
ALTER TABLE articles ENABLE ALWAYS TRIGGER "AutoTag_1";
INSERT INTO articles VALUES (1, 'Ann Lee');
CREATE TRIGGER "AutoTag_truncate_1" BEFORE TRUNCATE ON articles FOR EACH STATEMENT
WHEN ('wordfilter.names'::regclass IS NOT NULL AND 'links'::regclass IS NOT NULL)
EXECUTE FUNCTION wordfilter.untag_table('text=body', 'key=id', 'link_key=article_id', 'link_person=person_id');
CREATE TRIGGER look BEFORE INSERT ON articles FOR EACH ROW EXECUTE FUNCTION look();
CREATE TRIGGER wordfilter_censor_1 BEFORE INSERT OR UPDATE ON articles FOR EACH ROW
WHEN ('wordfilter.profanity'::regclass IS NOT NULL)
EXECUTE FUNCTION wordfilter.censor_row('text=body', 'action=mask', 'mask=*', 'min_severity=1', 'keep_original=false');
SELECT tgrelid::regclass, tgname, tgenabled, tgqual IS NOT NULL AS is_anchor FROM pg_trigger
WHERE tgrelid IN ('articles'::regclass, 'articles_1'::regclass) ORDER BY tgrelid::regclass::text, 2;
INSERT INTO articles VALUES (2, 'Ann Lee, shit') RETURNING seen;
SET session_replication_role = replica;
INSERT INTO articles VALUES (3, 'Ann Lee');
RESET session_replication_role;
SELECT * FROM links ORDER BY 1;
TRUNCATE articles_1;
TABLE links;

DROP TABLE articles, links;
DROP FUNCTION look, add_signature;
TRUNCATE wordfilter.names;
