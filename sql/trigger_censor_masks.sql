-- A mask fits its column, merges no keys, and is not masked again.
\set SHOW_CONTEXT never
CREATE DOMAIN short_text AS text CHECK (length(VALUE) <= 10);
CREATE DOMAIN short_varchar AS varchar(10);
CREATE TABLE forms (
    wide varchar(20), limited varchar(10), padded char(10), checked short_text, nested short_varchar,
    list char(10)[], checked_list short_text[], report jsonb);
SELECT wordfilter.auto_censor('forms', '{wide,limited,padded,checked,nested,list,checked_list}', format => 'markdown', report_column => 'report');
INSERT INTO forms VALUES ('oh shit no', 'oh shit no', 'oh shit no', 'oh shit no', 'oh shit no', '{shit,NULL}', '{{fine},{oh shit no}}')
RETURNING wide, limited, padded, checked, nested, list, checked_list, report #>> '{limited,censored_content}' AS reported;
CALL wordfilter.recensor('forms');
SELECT wordfilter.auto_censor('forms', 'limited', format => 'html', mask => '&');
INSERT INTO forms (limited) VALUES ('<i>shit') RETURNING limited;
-- A longer mask is never replaced.
SELECT wordfilter.auto_censor('forms', 'limited', format => 'markdown', mask => '[removed]');
INSERT INTO forms (limited) VALUES ('oh shit no');
DROP TABLE forms;
DROP DOMAIN short_text, short_varchar;

-- A column in a unique key cannot be masked.
CREATE TABLE tags (
    tag text PRIMARY KEY, folded text, excluded text, source text, derived text GENERATED ALWAYS AS (lower(source)) STORED UNIQUE,
    included text, later text, EXCLUDE (excluded WITH =));
CREATE UNIQUE INDEX ON tags (lower(folded)) INCLUDE (included);
SELECT wordfilter.auto_censor('tags', 'tag');
\set VERBOSITY terse
SELECT wordfilter.auto_censor('tags', 'folded');
SELECT wordfilter.auto_censor('tags', 'excluded');
SELECT wordfilter.auto_censor('tags', 'source');
\set VERBOSITY default
SELECT wordfilter.auto_censor('tags', 'tag', 'reject'), wordfilter.auto_censor('tags', '{included,later}');
INSERT INTO tags (tag, included, later) VALUES ('ann', 'shit', 'oh shit') RETURNING included, later;
-- If the index comes after the rule, an INSERT that needs a mask is rejected.
CREATE UNIQUE INDEX ON tags (later);
INSERT INTO tags (tag, later) VALUES ('bob', 'oh crap') ON CONFLICT (later) DO UPDATE SET tag = excluded.tag;
CREATE FUNCTION append_dot() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.later := NEW.later || ''.''; RETURN NEW; END';
CREATE TRIGGER append_dot BEFORE INSERT ON tags FOR EACH ROW EXECUTE FUNCTION append_dot();
INSERT INTO tags (tag, later) VALUES ('bob', 'oh crap') ON CONFLICT DO NOTHING;
INSERT INTO tags (tag, later) VALUES ('bob', 'fine');
UPDATE tags SET later = 'no crap' WHERE tag = 'bob';
SELECT tag, later FROM tags ORDER BY tag;
DROP TABLE tags;
-- The index may be on one partition.
CREATE TABLE tags (id int, tag text) PARTITION BY LIST (id);
CREATE TABLE tags_1 PARTITION OF tags (UNIQUE (tag)) DEFAULT;
SELECT wordfilter.auto_censor('tags', 'tag');
DROP TABLE tags;

-- A mask that the dictionary matches.
SELECT wordfilter.create_dictionary('rude');
INSERT INTO rude (term) VALUES ('*act*');
CREATE TABLE notes (id int PRIMARY KEY, later text, report jsonb) PARTITION BY LIST (id);
CREATE TABLE notes_1 PARTITION OF notes FOR VALUES IN (1);
CREATE TABLE notes_2 PARTITION OF notes FOR VALUES IN (2);
CREATE TRIGGER no_change BEFORE UPDATE ON notes FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
SELECT wordfilter.auto_censor('notes', 'later', dictionary => 'rude', mask => '[redacted]', report_column => 'report');
CREATE VIEW summary AS SELECT id, later, report #> '{later,bad_words_total}' AS total FROM notes ORDER BY id;
INSERT INTO notes VALUES (1, 'act');
TABLE summary;
INSERT INTO notes VALUES (1, 'act, act') ON CONFLICT (id) DO UPDATE SET later = excluded.later;
TABLE summary;
UPDATE notes SET id = 2, later = 'an act';
TABLE summary;
-- The mask also survives an edit, a trigger that extends the text, and recensor.
UPDATE notes SET later = later || ' redacted';
CREATE TRIGGER append_dot BEFORE INSERT ON notes FOR EACH ROW EXECUTE FUNCTION append_dot();
INSERT INTO notes VALUES (1, 'act');
CALL wordfilter.recensor('notes');
TABLE summary;

DROP VIEW summary;
DROP TABLE notes, rude;
DROP FUNCTION append_dot;
