-- The changed privileges stay, and the new arguments work.
SELECT who, has_function_privilege(who, 'censor_words'::regproc::oid, 'EXECUTE') AS censors,
       has_table_privilege(who, 'wordfilter.names', 'INSERT') AS adds_names,
       has_table_privilege(who, 'wordfilter.profanity', 'SELECT') AS reads_words
FROM unnest('{editor,public,pg_database_owner}'::name[]) AS who;
SELECT censor('<a title="frak">frak</a>', format => 'html'), censor('{"frak": "frak"}'::jsonb);

-- The columns that were read by name are now bound.
INSERT INTO keywords (term, allow) VALUES ('MySQL', true);
ALTER TABLE keywords RENAME allow TO permitted;
SELECT has_terms('MySQL', 'keywords');

-- Set-up functions and procedures work again.
CREATE TABLE posts (body text);
SELECT set_up('posts');
INSERT INTO posts VALUES ('frak') RETURNING body;
DELETE FROM article_people;
SET client_min_messages = warning;
CALL wordfilter.retag('articles');
SELECT * FROM article_people ORDER BY 1, 2;
