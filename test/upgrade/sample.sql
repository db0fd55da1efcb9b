-- One of everything that the extension stores. check.sql runs on it after an upgrade or a restore.
CREATE EXTENSION wordfilter;

INSERT INTO wordfilter.profanity (term, severity, category) VALUES ('frak', 3, 'fiction');
INSERT INTO wordfilter.profanity (term, allow) VALUES ('damn', true);
INSERT INTO wordfilter.names VALUES (1, 'Ada Lovelace');

CREATE TABLE people (id bigint PRIMARY KEY, name text NOT NULL, aliases text[]);
INSERT INTO people VALUES (1, 'عادل إمام', '{Adel Emam}'), (2, 'Grace Hopper', NULL), (3, 'Alan Turing', NULL);
SELECT wordfilter.register('people', ARRAY['name', 'aliases'], prefixes => '{و,ل,mc}');

SELECT wordfilter.create_dictionary('keywords', mode => 'substring', case_sensitive => true);
INSERT INTO keywords (term) VALUES ('SQL'), ('gres');

CREATE TABLE articles (id bigint PRIMARY KEY, title text, body text);
CREATE TABLE article_people (article_id bigint REFERENCES articles, person_id bigint, PRIMARY KEY (article_id, person_id));
SELECT wordfilter.auto_tag('articles', ARRAY['title', 'body'], 'article_people', 'people');
INSERT INTO articles VALUES (1, 'فيلم جديد لعادل إمام', 'Grace Hopper saw it.');

-- An edit after the dictionary was compiled.
UPDATE people SET name = 'Alan M. Turing' WHERE id = 3;

CREATE TABLE comments (id int PRIMARY KEY, body text, report jsonb);
SELECT wordfilter.auto_censor('comments', ARRAY['body'], mask => '#', report_column => 'report');
INSERT INTO comments VALUES (1, 'oh frak');

CREATE TABLE handles (handle text, shown text GENERATED ALWAYS AS (censor_words(handle, '{admin}')) STORED);
SELECT wordfilter.auto_censor('handles', ARRAY['handle'], action => 'reject');
INSERT INTO handles VALUES ('the 4dmin');

CREATE TABLE filters (name text PRIMARY KEY, filter bloomfilter);
INSERT INTO filters SELECT 'exact', bloom_agg('item ' || n, 0.001) FROM generate_series(1, 100) AS n;
INSERT INTO filters SELECT 'words', bloom_words_agg(word, 0.001) FROM unnest('{café,don''t,spell}'::text[]) AS word;
