-- Stored reports, flagging, and recensor.
SELECT wordfilter.create_dictionary('rude');
INSERT INTO rude (term) VALUES ('darn');
CREATE TABLE messages (room int, id int, body text, report jsonb, PRIMARY KEY (room, id));
CREATE VIEW summary AS
SELECT id, body, report #>> '{body,content}' AS original, report #> '{body,bad_words_total}' AS total,
       (SELECT string_agg(concat(word ->> 'word', '@', word -> 'start'), ' ') FROM jsonb_array_elements(report #> '{body,bad_words_list}') AS word) AS words
FROM messages ORDER BY id;
INSERT INTO messages VALUES (1, 1, 'heck, darn it, heck'), (1, 2, 'clean'), (1, 3, NULL), (2, 4, 'darn');
CALL wordfilter.recensor('messages');
SELECT wordfilter.auto_censor('messages', 'body', 'mask', 'rude', '[x]', report_column => 'report', keep_original => true);
CALL wordfilter.recensor('messages', 0);

-- The batches before a failure stay, and the next call starts after them.
ALTER TABLE messages ADD CONSTRAINT untouched CHECK (id < 4 OR report IS NULL);
\set VERBOSITY terse
CALL wordfilter.recensor('messages', 2);
\set VERBOSITY default
ALTER TABLE messages DROP CONSTRAINT untouched;
CALL wordfilter.recensor('messages', 2);
TABLE summary;
-- An unchanged row is not written. A new word is added to the report, at its offset in the original.
CALL wordfilter.recensor('messages');
INSERT INTO rude (term) VALUES ('heck');
CALL wordfilter.recensor('messages');
TABLE summary;

-- A report that describes the text stays, and no other.
INSERT INTO messages SELECT room, id + 10, body, report FROM messages WHERE id = 1;
INSERT INTO messages SELECT room, id + 20, 'other', report FROM messages WHERE id = 1;
INSERT INTO messages VALUES
    (1, 31, 'darn', '{"body": {"censored_content": "darn", "bad_words_total": 0, "bad_words_list": []}}'),
    (1, 32, 'darn', '{"body": {"censored_content": "darn", "bad_words_total": 1, "bad_words_list": [{"start": "x", "end": 1e99}]}}'),
    (1, 33, 'fine', '{"body": {"censored_content": "fine", "bad_words_total": 5, "bad_words_list": []}}');
SELECT * FROM summary WHERE id > 10;

ALTER TABLE messages DISABLE TRIGGER wordfilter_censor_1;
CALL wordfilter.recensor('messages');

-- Flagging leaves the text, and follows additions to and removals from the dictionary.
TRUNCATE messages;
SELECT wordfilter.auto_censor('messages', 'body', 'flag', 'rude');
SELECT wordfilter.auto_censor('messages', 'body', 'flag', 'rude', report_column => 'report');
INSERT INTO messages VALUES (1, 1, 'oh héck, no'), (1, 2, 'blast');
UPDATE rude SET term = 'blast' WHERE term = 'heck';
-- A restore may insert the rows before the dictionary's.
INSERT INTO messages SELECT room, 3, body, report FROM messages WHERE id = 1;
INSERT INTO messages SELECT room, 4, 'oh well, yes', report FROM messages WHERE id = 1;
TABLE summary;
CALL wordfilter.recensor('messages');
TABLE summary;

-- A rule that rejects can only count the stored rows. A table needs no key.
CREATE TABLE nicks AS SELECT unnest('{darn,ann,blast}'::text[]) AS nick;
SELECT wordfilter.auto_censor('nicks', 'nick', 'reject', 'rude');
CALL wordfilter.recensor('nicks', 1);
SELECT wordfilter.auto_censor('nicks', 'nick', 'mask', 'rude');
CALL wordfilter.recensor('nicks', 1);
SELECT * FROM nicks ORDER BY 1;
SELECT wordfilter.needs_recensoring(1);

DROP VIEW summary;
DROP TABLE messages, nicks, rude;
