-- What users build on the extension's objects, and change about them. It follows sample.sql.
CREATE VIEW clean_comments AS SELECT id, censor(body, mask => '-') AS body, has_profanity(body) FROM comments;
CREATE VIEW mentions AS SELECT id, found.* FROM articles, find_names(body, 'people') AS found;
CREATE VIEW keyword_hits AS SELECT * FROM find_terms('PostgreSQL', 'keywords'), suggest_terms('S', 'keywords') AS s(k, t);
CREATE VIEW modes AS SELECT dictionary::text, mode FROM wordfilter.dictionaries;
CREATE MATERIALIZED VIEW reports AS SELECT profanity_report('oh shit') -> 'censored_content' AS censored;
CREATE FUNCTION people_in(body text) RETURNS bigint[] LANGUAGE sql BEGIN ATOMIC SELECT find_name_ids(body, 'people'); END;
CREATE FUNCTION why(body text) RETURNS text LANGUAGE sql AS 'SELECT term FROM wordfilter.explain(body)';
CREATE FUNCTION set_up(target regclass) RETURNS void LANGUAGE sql RETURN wordfilter.auto_censor(target, 'body');
CREATE INDEX ON handles (censor_words(handle, '{admin}'));

CREATE TABLE notes (id int PRIMARY KEY, body text CHECK (NOT has_terms(body, 'keywords'))) PARTITION BY HASH (id);
CREATE TABLE all_notes PARTITION OF notes FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE note_people (article_id int, person_id bigint, PRIMARY KEY (article_id, person_id));
SELECT wordfilter.auto_tag('notes', 'body', 'note_people', 'people'), wordfilter.auto_censor('notes', 'body');
INSERT INTO notes VALUES (1, 'Adel Emam, frak');

SELECT wordfilter.register('wordfilter.names', 'name', 'id', case_sensitive => true);

REVOKE EXECUTE ON FUNCTION censor_words FROM PUBLIC;
GRANT EXECUTE ON FUNCTION censor_words TO editor;
GRANT SELECT, INSERT ON wordfilter.names TO editor;
REVOKE SELECT ON wordfilter.profanity FROM PUBLIC;
