-- Triggers act with the privileges of the table's owner, and show a writer nothing of the dictionary.
CREATE ROLE regress_editor;
CREATE ROLE regress_writer;
CREATE SCHEMA site AUTHORIZATION regress_editor;
CREATE SCHEMA writer_schema AUTHORIZATION regress_writer;
GRANT USAGE ON SCHEMA site, writer_schema TO PUBLIC;

SET ROLE regress_editor;
CREATE TABLE site.people (code text PRIMARY KEY, name text);
INSERT INTO site.people VALUES ('ann', 'Ann Lee'), ('secret', 'Bob Ray');
SELECT wordfilter.register('site.people', 'name');
CREATE TABLE site.articles (id int PRIMARY KEY, body text, nick text);
CREATE TABLE site.links (
    article_id int REFERENCES site.articles DEFERRABLE INITIALLY DEFERRED,
    person_id text CHECK (person_id <> 'secret'), added_by name DEFAULT current_user, PRIMARY KEY (article_id, person_id));
GRANT ALL ON site.articles TO regress_writer;
-- The owner must be able to read the dictionary.
SELECT wordfilter.auto_tag('site.articles', ARRAY['body'], 'site.links');
SELECT wordfilter.auto_tag('site.articles', 'body', 'site.links', 'site.people');
SELECT wordfilter.auto_censor('site.articles', 'nick', 'reject', 'site.people');

SET ROLE regress_writer;
INSERT INTO site.articles VALUES (1, 'Ann Lee'), (2, 'Ann Lee'), (3, 'nobody');
UPDATE site.articles SET body = 'ann lee' WHERE id = 3;
DELETE FROM site.articles WHERE id = 2;
SELECT current_user;
SELECT * FROM find_terms('Ann Lee', 'site.people');
SELECT * FROM suggest_terms('', 'site.people');
SELECT * FROM wordfilter.explain('Ann Lee', 'site.people');
SELECT * FROM wordfilter.lint('site.people');
SELECT profanity_report('Ann Lee', 'site.people');
-- Errors quote the writer's own words, and no entry or key.
\set SHOW_CONTEXT never
INSERT INTO site.articles VALUES (4, 'Bob Ray');
UPDATE site.articles SET body = 'Bob Ray';
INSERT INTO site.articles VALUES (4, NULL, 'BOB  RAY');
SELECT current_user;

-- No grant makes the writer an owner.
SELECT wordfilter.auto_tag('site.articles', 'body', 'site.links', 'site.people');
SELECT wordfilter.auto_censor('site.articles', 'body');
SELECT wordfilter.drop_triggers('site.articles');
CALL wordfilter.retag('site.articles');
CREATE TRIGGER by_hand BEFORE INSERT ON site.articles FOR EACH ROW WHEN ('site.people'::regclass IS NOT NULL)
EXECUTE FUNCTION wordfilter.censor_row('text=body');
TABLE wordfilter.retag_progress;
-- Nor does a table of the writer's own open the dictionary or the links.
CREATE TABLE writer_schema.articles (id int PRIMARY KEY, body text);
SELECT wordfilter.auto_censor('writer_schema.articles', 'body', dictionary => 'site.people');
SELECT wordfilter.create_dictionary('writer_schema.words');
SELECT wordfilter.auto_tag('writer_schema.articles', 'body', 'site.links', 'writer_schema.words');

-- The writer's search_path reaches neither our SQL nor the triggers of the links table.
CREATE FUNCTION writer_schema.raise_error(int, int) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RAISE ''resolved on the wrong path''; END';
CREATE OPERATOR writer_schema.= (FUNCTION = writer_schema.raise_error, LEFTARG = int, RIGHTARG = int);
CREATE OPERATOR writer_schema.> (FUNCTION = writer_schema.raise_error, LEFTARG = int, RIGHTARG = int);
CREATE FUNCTION writer_schema.unnest(text[]) RETURNS text LANGUAGE plpgsql AS 'BEGIN RAISE ''resolved on the wrong path''; END';
CREATE TEMP TABLE audit (article_id int);
SET ROLE regress_editor;
SET search_path = writer_schema, pg_catalog, public;
SELECT wordfilter.auto_tag('site.articles', 'body', 'site.links', 'site.people');
UPDATE site.articles SET body = 'Ann Lee!';
CALL wordfilter.retag('site.articles', true, 1);
RESET search_path;
CREATE TABLE site.audit (article_id int);
CREATE FUNCTION site.log() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO audit SELECT NEW.article_id WHERE NEW.article_id > 0; RETURN NULL; END';
CREATE TRIGGER log AFTER INSERT ON site.links FOR EACH ROW EXECUTE FUNCTION site.log();
SET ROLE regress_writer;
SET search_path = writer_schema, pg_catalog, public;
INSERT INTO site.articles VALUES (5, 'Ann Lee');
SHOW search_path;
RESET search_path;

SET ROLE regress_editor;
SELECT * FROM site.links ORDER BY 1;
TABLE site.audit;
DROP TRIGGER log ON site.links;
-- The owner sees the detail, and is bound by grants and policies.
INSERT INTO site.articles VALUES (6, 'Bob Ray');
REVOKE INSERT ON site.links FROM regress_editor;
INSERT INTO site.articles VALUES (6, 'Ann Lee');
GRANT INSERT ON site.links TO regress_editor;
ALTER TABLE site.links ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
INSERT INTO site.articles VALUES (6, 'Ann Lee');
ALTER TABLE site.links DISABLE ROW LEVEL SECURITY;
-- A new owner's privileges apply at once.
RESET ROLE;
ALTER TABLE site.articles OWNER TO regress_writer;
INSERT INTO site.articles VALUES (6, 'Ann Lee');

DROP OWNED BY regress_editor, regress_writer;
DROP ROLE regress_editor, regress_writer;
