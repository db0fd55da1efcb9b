-- What version 0.2.0 can store in addition to sample.sql: tenants, policies, and each option of the triggers.
CREATE TABLE tenant_words (id int PRIMARY KEY, tenant int, term text, allow boolean);
INSERT INTO tenant_words VALUES (1, 1, 'smeg', false), (2, 2, 'shit', true);
SELECT wordfilter.register('tenant_words', 'term', mode => 'profanity', include_builtin => true, scope_column => 'tenant');
ALTER TABLE tenant_words ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_tenant ON tenant_words USING (tenant = 1);
GRANT SELECT ON tenant_words TO editor;

CREATE TABLE chat (id int PRIMARY KEY, tenant int, body text, attachments jsonb, report jsonb);
SELECT wordfilter.auto_censor('chat', 'body', 'mask', 'tenant_words', report_column => 'report', keep_original => true,
                              format => 'html', languages => '{en,de}');
SELECT wordfilter.auto_censor('chat', 'attachments', 'flag', 'tenant_words', report_column => 'report',
                              members => '{caption}');
INSERT INTO chat VALUES (1, 1, '<b>smeg</b>', '{"caption": "smeg", "file": "shit"}');

CREATE TABLE authors (id bigint PRIMARY KEY, name text);
INSERT INTO authors VALUES (1, 'Антон Чехов'), (2, 'Niels Bohr');
SELECT wordfilter.register('authors', 'name', inflect => '{ru}', short_forms => true);
CREATE TABLE reviews (id int PRIMARY KEY, body text);
CREATE TABLE review_authors (article_id int, person_id bigint, origin text DEFAULT 'editor', mention_count int,
                             PRIMARY KEY (article_id, person_id));
SELECT wordfilter.auto_tag('reviews', 'body', 'review_authors', 'authors', format => 'markdown',
                           origin_column => 'origin', count_column => 'mention_count');
INSERT INTO reviews VALUES (1, 'Niels **Bohr** spoke, and Bohr left.');
INSERT INTO review_authors (article_id, person_id) VALUES (1, 1);

CREATE VIEW linked_reviews AS SELECT id, replace_terms(body, 'authors', '[{key}]') AS body FROM reviews;
CREATE VIEW censored_attachments AS SELECT id, censor(attachments, 'tenant_words', scope => tenant) FROM chat;
GRANT SELECT ON linked_reviews TO editor;
