-- auto_tag honours all that a links table can have.
INSERT INTO wordfilter.names VALUES (1, 'Ann Lee'), (2, 'Bob Ray'), (70000, 'Cy Young');
CREATE TABLE articles (id int PRIMARY KEY, body text);

-- Defaults, generated and dropped columns, and every kind of index.
CREATE TABLE links (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone int, person_id int CHECK (person_id < 100),
    article_id bigint, label text GENERATED ALWAYS AS (article_id::text || '/' || person_id::text) STORED,
    note text DEFAULT repeat('long ', 5000));
ALTER TABLE links DROP gone;
CREATE INDEX ON links (article_id);
CREATE INDEX ON links ((person_id * 2)) WHERE person_id > 1;
SELECT wordfilter.auto_tag('articles', 'body', 'links');
INSERT INTO articles VALUES (1, 'Ann Lee, Bob Ray'), (2, 'Bob Ray');
SELECT id > 0 AS has_id, article_id, person_id, label, length(note) FROM links ORDER BY 2, 3;
SET enable_seqscan = off;
SELECT label FROM links WHERE person_id * 2 = 4 AND person_id > 1 ORDER BY 1;
RESET enable_seqscan;

-- Constraints fail the article's statement, also those added after the trigger has run.
\set VERBOSITY terse
INSERT INTO articles VALUES (3, 'Cy Young');
ALTER TABLE links DROP CONSTRAINT links_person_id_check, DROP label, DROP note;
DROP INDEX links_expr_idx;
ALTER TABLE links ALTER person_id TYPE smallint;
INSERT INTO articles VALUES (3, 'Cy Young');
CREATE TABLE known (id int PRIMARY KEY);
ALTER TABLE links ADD FOREIGN KEY (person_id) REFERENCES known NOT VALID;
INSERT INTO articles VALUES (3, 'Ann Lee');
ALTER TABLE links DROP CONSTRAINT links_person_id_fkey;
DELETE FROM articles;
CREATE UNIQUE INDEX one_each ON links (article_id);
INSERT INTO articles VALUES (3, 'Ann Lee, Bob Ray');
DROP INDEX one_each;
ALTER TABLE links ADD CONSTRAINT once UNIQUE (person_id) DEFERRABLE INITIALLY DEFERRED;
INSERT INTO articles VALUES (3, 'Ann Lee'), (4, 'Ann Lee');
ALTER TABLE links DROP CONSTRAINT once, ADD CONSTRAINT once EXCLUDE (person_id WITH =);
INSERT INTO articles VALUES (3, 'Ann Lee'), (4, 'Ann Lee');
ALTER TABLE links DROP CONSTRAINT once, ADD UNIQUE (article_id, person_id) DEFERRABLE;
\set VERBOSITY default
SELECT count(*) FROM articles;

-- The links table's own triggers fire.
CREATE FUNCTION report_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE '% % % %', TG_WHEN, TG_OP, TG_LEVEL, coalesce(NEW.person_id, OLD.person_id);
    RETURN CASE WHEN NEW.person_id <> 2 THEN NEW END;
END
$$;
CREATE TRIGGER after_row AFTER INSERT OR DELETE ON links FOR EACH ROW EXECUTE FUNCTION report_event();
INSERT INTO articles VALUES (1, 'Ann Lee');
UPDATE articles SET body = 'Bob Ray';
CREATE TRIGGER before_row BEFORE INSERT ON links FOR EACH ROW EXECUTE FUNCTION report_event();
CREATE TRIGGER after_all AFTER INSERT ON links REFERENCING NEW TABLE AS added EXECUTE FUNCTION report_event();
INSERT INTO articles VALUES (2, 'Ann Lee, Bob Ray'), (3, 'nobody');
SELECT article_id, person_id FROM links ORDER BY 1, 2;

-- They may write articles in turn.
DROP TRIGGER before_row ON links;
DROP TRIGGER after_all ON links;
CREATE OR REPLACE FUNCTION report_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO articles SELECT NEW.article_id + 1, 'Ann Lee' WHERE NEW.article_id < 199;
    RETURN NULL;
END
$$;
INSERT INTO articles VALUES (100, 'Ann Lee');
SELECT count(*) FROM links WHERE article_id >= 100;

-- The trigger guards its links table.
DROP TABLE links;
DROP TABLE links CASCADE;
DELETE FROM articles;

-- Rules, and partitions.
CREATE TABLE links (article_id int, person_id int, PRIMARY KEY (article_id, person_id));
CREATE TABLE audit (person_id int);
CREATE RULE copy AS ON INSERT TO links DO INSTEAD INSERT INTO audit VALUES (NEW.person_id);
SELECT wordfilter.auto_tag('articles', 'body', 'links');
INSERT INTO articles VALUES (1, 'Ann Lee');
TABLE audit;
DROP TABLE links CASCADE;
CREATE TABLE links (article_id int, person_id int, PRIMARY KEY (article_id, person_id)) PARTITION BY LIST (person_id);
CREATE TABLE links_ann PARTITION OF links FOR VALUES IN (1);
CREATE TABLE links_other PARTITION OF links DEFAULT;
SELECT wordfilter.auto_tag('articles', 'body', 'links');
INSERT INTO articles VALUES (2, 'Ann Lee, Bob Ray');
SELECT tableoid::regclass, * FROM links ORDER BY person_id;
SELECT wordfilter.drop_triggers('articles');
SELECT wordfilter.auto_tag('articles', 'body', 'links_ann');
\set VERBOSITY terse
INSERT INTO articles VALUES (3, 'Bob Ray');

DROP TABLE articles, links, known, audit;
DROP FUNCTION report_event;
TRUNCATE wordfilter.names;
