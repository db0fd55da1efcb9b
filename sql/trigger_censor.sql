-- auto_censor: masking, rejecting and reports.
\pset null (null)
SELECT wordfilter.create_dictionary('rude');
INSERT INTO rude (term, severity) VALUES ('darn', 1), ('blast', 2), ('*zork*', 3);
CREATE TABLE messages (id int PRIMARY KEY, title varchar(12), body text, report jsonb);
INSERT INTO messages VALUES (0, 'old darn', 'old blast');
SELECT wordfilter.auto_censor('messages', ARRAY['title', 'body'], dictionary => 'rude');

INSERT INTO messages VALUES (1, 'darn it', 'clean'), (2, NULL, 'bl4st, é zorkers') RETURNING *;
COPY messages (id, body) FROM stdin;
3	oh blast
\.
-- Only a column that changes is censored.
UPDATE messages SET title = 'old darn', body = 'new blast' WHERE id = 0;
SELECT * FROM messages ORDER BY id;

-- A second call replaces the rule for its columns, and leaves the others as they were.
SELECT wordfilter.auto_censor('messages', 'title', 'reject', 'rude', min_severity => 2);
INSERT INTO messages VALUES (4, 'darn', 'darn') RETURNING *;
INSERT INTO messages VALUES (5, 'Bl4st zorky', 'clean');
DO $$
DECLARE
    state text;
    column_name text;
BEGIN
    UPDATE messages SET title = 'zork';
EXCEPTION WHEN check_violation THEN
    GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, column_name = COLUMN_NAME;
    RAISE NOTICE '% in %', state, column_name;
END
$$;
SELECT wordfilter.auto_censor('messages', '{title,body}', 'reject', 'rude');
UPDATE messages SET title = title || '', body = body || '';
INSERT INTO messages (id, body) VALUES (5, 'darn darn Darn dArn daRn darN DARN');
INSERT INTO messages (id, body) VALUES (5, 'azork' || repeat('é', 1000));
SELECT tgname FROM pg_trigger WHERE tgrelid = 'messages'::regclass ORDER BY 1;

-- Reports have no uncensored text without keep_original.
TRUNCATE messages;
SELECT wordfilter.auto_censor('messages', '{title,body}', 'mask', 'rude', '[x]', report_column => 'report');
INSERT INTO messages VALUES (1, 'hello', 'oh Bl4st', '{"body": "forged"}');
SELECT jsonb_pretty(report) FROM messages;
CREATE VIEW totals AS SELECT id, title, body, report #> '{title,bad_words_total}' AS in_title, report #> '{body,bad_words_total}' AS in_body FROM messages ORDER BY id;
-- Each column keeps its report until it changes.
UPDATE messages SET title = title, body = body || '';
TABLE totals;
UPDATE messages SET title = 'darn darn', report = NULL;
TABLE totals;
UPDATE messages SET body = NULL;
TABLE totals;
-- An upsert reports the proposed text, and not its masked form.
INSERT INTO messages VALUES (1, 'darn', 'blast, blast, blast'), (2, 'darn', 'clean')
ON CONFLICT (id) DO UPDATE SET body = excluded.body;
TABLE totals;
MERGE INTO messages USING (VALUES (2, 'zork'), (3, 'darn')) AS new (id, body) ON messages.id = new.id
WHEN MATCHED THEN UPDATE SET body = new.body
WHEN NOT MATCHED THEN INSERT (id, body) VALUES (new.id, new.body);
TABLE totals;

-- Two rules can share a report column.
SELECT wordfilter.auto_censor('messages', 'body', 'mask', 'rude', report_column => 'report', keep_original => true);
INSERT INTO messages VALUES (4, 'darn', 'oh Bl4st')
RETURNING report -> 'body' = profanity_report('oh Bl4st', 'rude') AS is_whole, report #> '{title,censored_content}' AS title;
SELECT wordfilter.auto_censor('messages', 'body');
INSERT INTO messages (id, body) VALUES (5, 'darn, sh1t') RETURNING body, report;

-- The masked text must still fit its column.
CREATE DOMAIN plain AS text CHECK (VALUE NOT LIKE '%!%');
CREATE TABLE forms (short varchar(6), padded char(8), checked plain);
SELECT wordfilter.auto_censor('forms', '{short,padded,checked}', 'mask', 'rude', '[gone!]');
INSERT INTO forms (padded) VALUES ('darn') RETURNING octet_length(padded), padded;
INSERT INTO forms (short) VALUES ('darn');
INSERT INTO forms (checked) VALUES ('darn');

SELECT wordfilter.drop_triggers('forms');
INSERT INTO forms (short) VALUES ('darn') RETURNING short;

DROP VIEW totals;
DROP TABLE messages, forms, rude;
DROP DOMAIN plain;
