\echo '\n== Censoring\n'
\set ECHO queries
SELECT message, censor(message)
FROM (VALUES ('well, sh1t!'), ('what the f u c k'), ('a classic cockpit in Scunthorpe')) AS sample (message);
CREATE TABLE messages (body text);
SELECT wordfilter.auto_censor('messages', 'body') \g /dev/null
INSERT INTO messages VALUES ('this printer is a b@stard') RETURNING body;
\set ECHO none
