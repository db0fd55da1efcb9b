-- A report lasts exactly as long as the text that it describes.
CREATE FUNCTION summarize(report jsonb) RETURNS text RETURN (
    SELECT string_agg(concat(key, '=', coalesce(value ->> 'censored_content', value::text), '/' || (value ->> 'bad_words_total')), ', ' ORDER BY key)
    FROM jsonb_each(report));

-- An UPDATE that leaves a text unchanged keeps its entry, whatever report it saves.
CREATE TABLE posts (id int PRIMARY KEY, title text, body text, blocks jsonb, report jsonb);
SELECT wordfilter.auto_censor('posts', 'title', report_column => 'report', keep_original => true),
       wordfilter.auto_censor('posts', '{body,blocks}', 'flag', report_column => 'report');
INSERT INTO posts VALUES (1, 'crap', 'oh shit', '["shit"]') RETURNING summarize(report);
UPDATE posts SET body = 'oh shit', report = NULL RETURNING summarize(report);
UPDATE posts SET report = 'null' RETURNING summarize(report);
UPDATE posts SET title = 'fine crap', report = '{}' RETURNING summarize(report);
UPDATE posts SET report = jsonb_build_object('body', profanity_report('oh shit', min_severity => 3)) RETURNING summarize(report);
INSERT INTO posts VALUES (1) ON CONFLICT (id) DO UPDATE SET report = excluded.report RETURNING summarize(report);
-- Other members are the user's, and originals can be erased.
UPDATE posts SET report = report #- '{title,content}' || '{"reviewed": true}' RETURNING summarize(report), report -> 'title' ? 'content' AS has_original;

-- Entries follow their renamed columns at the next write.
ALTER TABLE posts RENAME title TO headline;
ALTER TABLE posts RENAME body TO story;
ALTER TABLE posts RENAME blocks TO parts;
BEGIN;
UPDATE posts SET headline = NULL RETURNING summarize(report);
ROLLBACK;
BEGIN;
UPDATE posts SET story = 'edited' RETURNING summarize(report);
ROLLBACK;
CALL wordfilter.recensor('posts');
SELECT summarize(report) FROM posts;

-- Two columns swap their names, or their values.
ALTER TABLE posts RENAME headline TO swapped;
ALTER TABLE posts RENAME story TO headline;
ALTER TABLE posts RENAME swapped TO story;
BEGIN;
UPDATE posts SET story = NULL RETURNING summarize(report);
ROLLBACK;
UPDATE posts SET story = headline, headline = story RETURNING summarize(report);

-- Dropping a column erases its entries at once, under whichever name.
ALTER TABLE posts RENAME story TO old_story;
ALTER TABLE posts DROP old_story;
SELECT summarize(report) FROM posts;
ALTER TABLE posts DROP headline, DROP parts;
SELECT summarize(report) FROM posts;
DROP TABLE posts;

-- The same for a column that another has replaced, in partitions, and past policies.
CREATE ROLE regress_owner;
CREATE TABLE posts (id int, body text, code char(12), new_body text, report jsonb) PARTITION BY LIST (id);
CREATE TABLE posts_1 PARTITION OF posts DEFAULT;
SELECT wordfilter.auto_censor('posts', '{body,code}', mask => '##', report_column => 'report');
INSERT INTO posts VALUES (1, 'call 555 0100', 'oh shit', 'new text');
ALTER TABLE posts OWNER TO regress_owner, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
ALTER TABLE posts_1 OWNER TO regress_owner;
SET ROLE regress_owner;
ALTER TABLE posts RENAME body TO old_body;
ALTER TABLE posts RENAME new_body TO body;
ALTER TABLE posts DROP old_body;
RESET ROLE;
SELECT summarize(report) FROM posts;

DROP TABLE posts;
DROP FUNCTION summarize;
DROP ROLE regress_owner;
