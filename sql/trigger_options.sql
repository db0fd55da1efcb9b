-- Formats, structured columns, scopes, languages, categories and short forms, in both triggers.
CREATE TABLE people (id int PRIMARY KEY, tenant int, name text);
INSERT INTO people VALUES (1, NULL, 'Ada Lovelace'), (2, 1, 'Ann Lee'), (3, 2, 'Ann Lee');
SELECT wordfilter.register('people', 'name', scope_column => 'tenant');
CREATE TABLE pages (id int PRIMARY KEY, site bigint, body text, blocks jsonb, captions varchar(30)[]);
CREATE TABLE links (article_id int, person_id int, n int, PRIMARY KEY (article_id, person_id));
SELECT wordfilter.auto_tag('pages', 'body', 'links', 'people');
SELECT wordfilter.auto_tag('pages', 'body', 'links', scope_column => 'site');
SELECT wordfilter.auto_tag('pages', 'body', 'links', format => 'xml');
SELECT wordfilter.auto_tag('pages', '{body,blocks,captions}', 'links', 'people',
    format => 'html', scope_column => 'site', members => '{text}', count_column => 'n');
ALTER TABLE pages RENAME site TO site_id;
INSERT INTO pages VALUES
    (1, 1, '<a title="Ann Lee">Ada&nbsp;Lovelace</a>', '{"text": ["Ann <b>Lee</b>"], "alt": "Ann Lee"}', '{Ann,Lee,NULL,Ann Lee}'),
    (2, NULL, 'Ann Lee', '"Ada Lovelace"', '{}');
SELECT * FROM links ORDER BY 1, 2;
-- Another tenant has other people.
UPDATE pages SET site_id = 2;
SELECT * FROM links ORDER BY 1, 2;
TRUNCATE links;
CALL wordfilter.retag('pages');
SELECT * FROM links ORDER BY 1, 2;

-- An article's columns are one text for short forms.
SELECT wordfilter.register('people', 'name', scope_column => 'tenant', short_forms => true);
INSERT INTO pages (id, body, captions) VALUES (3, 'Then Lovelace wrote.', '{By Ada Lovelace}');
SELECT * FROM links WHERE article_id = 3;
UPDATE pages SET captions = NULL WHERE id = 3;
SELECT * FROM links WHERE article_id = 3;
CREATE TABLE files (tenant int, title text, body text);
SELECT wordfilter.auto_censor('files', '{title,body}', dictionary => 'people');
INSERT INTO files VALUES (NULL, 'On Lovelace', 'With Ann Lee') RETURNING *;
UPDATE files SET body = body || ' and Ada Lovelace' RETURNING *;
UPDATE files SET tenant = 1 RETURNING *;

-- A report on a structured column says where each word is.
CREATE TABLE messages (body text, blocks jsonb, tags varchar(8)[], report jsonb);
SELECT wordfilter.auto_censor('messages', '{body,blocks,tags}', report_column => 'report', format => 'html', members => '{text}');
INSERT INTO messages VALUES ('<p class="shit">sh<b>i</b>t</p>', '[{"type": "shit", "text": "oh shit"}]', '{fine,NULL,shit}')
RETURNING body, blocks, tags;
SELECT key, word -> 'path' AS path, word -> 'start' AS start
FROM messages, jsonb_each(report), jsonb_array_elements(value -> 'bad_words_list') AS word ORDER BY 1;
INSERT INTO messages TABLE messages;
SELECT count(DISTINCT report) AS reports FROM messages;
SELECT wordfilter.auto_censor('messages', 'tags', mask => '[removed]');
INSERT INTO messages (tags) VALUES ('{shit}');
SELECT wordfilter.auto_censor('messages', 'report', report_column => 'report');

\set VERBOSITY terse
SELECT wordfilter.auto_censor('messages', 'body', languages => '{xx}');
\set VERBOSITY default
SELECT wordfilter.auto_censor('messages', 'body', languages => '{de}');
INSERT INTO messages (body) VALUES ('du Arschloch') RETURNING body;
SELECT wordfilter.auto_censor('messages', 'body', categories => '{insult}');
INSERT INTO messages (body) VALUES ('shit, you bitch') RETURNING body;

-- The writer's policies on the dictionary apply.
CREATE ROLE regress_tenant;
GRANT ALL ON people, files TO regress_tenant;
ALTER TABLE people ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_tenants ON people USING (tenant IS NOT NULL);
SET ROLE regress_tenant;
INSERT INTO files VALUES (1, 'Ada Lovelace', 'Ann Lee') RETURNING *;
RESET ROLE;

DROP TABLE people, pages, links, files, messages;
DROP ROLE regress_tenant;
