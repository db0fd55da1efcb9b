-- Builds the filter from the passwords on standard input, one a line, and prints its file in base64.
\set ON_ERROR_STOP on
\encoding UTF8
-- Not \copy, to which a backslash or a quote in a password would mean something.
\set list `cat`

SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS wordfilter;
CREATE TABLE IF NOT EXISTS common_passwords (f bloomfilter CONSTRAINT list_is_not_empty CHECK (f IS NOT NULL));

BEGIN;
DELETE FROM common_passwords;
INSERT INTO common_passwords
SELECT bloom_agg(password, 0.001)
FROM string_to_table(replace(ltrim(:'list', U&'\FEFF'), E'\r', E'\n'), E'\n') password
WHERE password <> '';
COMMIT;

SELECT encode(f::bytea, 'base64') FROM common_passwords;
