-- What features_0.2.0.sql built still works.
SELECT body, report #>> '{body,content}' AS original, report #> '{attachments,bad_words_total}' AS flagged FROM chat;
INSERT INTO chat VALUES (2, 2, '<i>smeg</i> shit Arschloch', '{"caption": "fuck"}')
RETURNING body, attachments, report #> '{attachments,bad_words_total}' AS flagged;
SELECT * FROM censored_attachments ORDER BY id;

UPDATE reviews SET body = body || ' So did Bohr.';
INSERT INTO reviews VALUES (2, 'Пьеса Антона Чехова');
SELECT * FROM review_authors ORDER BY 1, 2;

SET ROLE editor;
SELECT censor('smeg shit', 'tenant_words', scope => 1), censor('smeg shit', 'tenant_words', scope => 2);
RESET ROLE;
SELECT *, has_table_privilege('editor', 'linked_reviews', 'SELECT') FROM linked_reviews ORDER BY id;

-- The other checks expect only the dictionaries of sample.sql.
SET client_min_messages = warning;
DROP TABLE tenant_words, authors CASCADE;
