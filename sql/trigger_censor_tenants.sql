-- auto_censor decides by a row's final tenant, and reveals no words of a tenant that the writer cannot write for.
\set SHOW_CONTEXT never
CREATE TABLE words (id serial PRIMARY KEY, tenant int, term text, allow boolean DEFAULT false);
INSERT INTO words (tenant, term, allow) VALUES (NULL, 'darn', false), (1, 'zeus', false), (2, 'hera', false), (2, 'darn', true);
SELECT wordfilter.register('words', 'term', scope_column => 'tenant');
CREATE FUNCTION list_words(report jsonb) RETURNS jsonb RETURN jsonb_path_query_array(report, '$.body.bad_words_list[*].word');

-- A trigger sets the tenant.
CREATE TABLE messages (id int PRIMARY KEY, tenant int, body text, suffix text, copy text, report jsonb);
CREATE FUNCTION set_tenant() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.tenant := 2;
    NEW.copy := NEW.body;
    NEW.body := NEW.body || coalesce(NEW.suffix, '');
    RETURN NEW;
END
$$;
CREATE TRIGGER set_tenant BEFORE INSERT OR UPDATE ON messages FOR EACH ROW EXECUTE FUNCTION set_tenant();
SELECT wordfilter.auto_censor('messages', 'body', dictionary => 'words', report_column => 'report');
INSERT INTO messages VALUES (1, NULL, 'darn zeus hera'), (2, 1, 'darn zeus hera') RETURNING body, list_words(report);
UPDATE messages SET tenant = 1 WHERE id = 1 RETURNING tenant, body, list_words(report);
-- If the trigger edits the text too, masks can be added, but not undone.
INSERT INTO messages VALUES (3, NULL, 'hera', ', hera') RETURNING body, list_words(report);
INSERT INTO messages VALUES (4, NULL, 'darn', '!');
SELECT wordfilter.auto_censor('messages', 'body', 'flag', 'words', report_column => 'report');
INSERT INTO messages VALUES (4, 1, 'darn zeus hera') RETURNING body, list_words(report);
SELECT wordfilter.auto_censor('messages', 'body', 'reject', 'words');
INSERT INTO messages VALUES (5, 1, 'darn zeus') RETURNING body;
INSERT INTO messages VALUES (6, 1, 'hera');

-- A trigger shows the writer no text that was masked for another tenant.
CREATE ROLE regress_writer;
GRANT ALL ON messages TO regress_writer;
SELECT wordfilter.auto_censor('messages', 'body', dictionary => 'words');
ALTER TABLE messages ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON messages USING (tenant = 2);
SET ROLE regress_writer;
INSERT INTO messages VALUES (6, 1, 'zeus hera'), (7, 2, 'zeus hera') RETURNING body, copy;
RESET ROLE;
DROP TABLE messages;

-- An upsert that updates another tenant's row, and a partition that sets the tenant.
CREATE TABLE messages (id int PRIMARY KEY, tenant int, body text, suffix text, copy text) PARTITION BY LIST (id);
CREATE TABLE messages_1 PARTITION OF messages FOR VALUES IN (1);
CREATE TABLE messages_2 PARTITION OF messages FOR VALUES IN (2);
CREATE TRIGGER set_tenant BEFORE INSERT ON messages_2 FOR EACH ROW EXECUTE FUNCTION set_tenant();
SELECT wordfilter.auto_censor('messages', 'body', dictionary => 'words');
INSERT INTO messages VALUES (1, 1, 'hello');
INSERT INTO messages VALUES (1, 2, 'zeus hera') ON CONFLICT (id) DO UPDATE SET body = excluded.body RETURNING tenant, body;
UPDATE messages SET id = 2, body = 'zeus hera' RETURNING tenant, body;
DROP TABLE messages;

-- Each statement has the same outcome with a word of tenant 1 as without one.
CREATE TABLE members (member name, tenant int);
INSERT INTO members VALUES ('regress_writer', 2);
CREATE DOMAIN no_star AS text CHECK (VALUE !~ '\*');
CREATE TABLE messages (
    id int PRIMARY KEY, tenant int, body text, title varchar(4), label no_star, amount text,
    number int GENERATED ALWAYS AS (amount::int) STORED, CHECK (body <> 'hello')) PARTITION BY RANGE (id);
CREATE TABLE messages_1 PARTITION OF messages FOR VALUES FROM (0) TO (10);
CREATE TABLE messages_2 (amount text, label no_star, title varchar(4), body text, tenant int, id int NOT NULL,
    number int GENERATED ALWAYS AS (amount::int) STORED, CONSTRAINT messages_body_check CHECK (body <> 'hello'));
ALTER TABLE messages ATTACH PARTITION messages_2 FOR VALUES FROM (10) TO (20);
SELECT wordfilter.auto_censor('messages', 'body', 'reject', 'words'), wordfilter.auto_censor('messages', 'title', 'mask', 'words', '[removed]'),
       wordfilter.auto_censor('messages', '{label,amount}', 'mask', 'words');
INSERT INTO messages VALUES (1, 2, 'zeus');
ALTER TABLE messages ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON messages USING (EXISTS (SELECT FROM members WHERE member = current_user AND members.tenant = messages.tenant));
GRANT ALL ON messages, members TO regress_writer;
CREATE FUNCTION get_outcome(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    outcome text;
    detail text;
BEGIN
    EXECUTE statement INTO outcome;
    RETURN outcome;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN concat_ws(' ', SQLSTATE, SQLERRM, nullif(detail, ''));
END
$$;
CREATE FUNCTION compare_outcomes(VARIADIC statements text[]) RETURNS TABLE (is_same boolean, outcome text) LANGUAGE sql AS $$
    SELECT get_outcome(format(statement, 'zeus')) = get_outcome(format(statement, 'ares')), get_outcome(format(statement, 'zeus'))
    FROM unnest(statements) AS statement
$$;
SET ROLE regress_writer;
SELECT * FROM compare_outcomes(
    'INSERT INTO messages VALUES (2, 1, %L) RETURNING body',
    'INSERT INTO messages VALUES (12, 1, %L) RETURNING body',
    'INSERT INTO messages VALUES (2, 2, ''fine''), (3, 1, %L) RETURNING body',
    'INSERT INTO messages (id, tenant, title) VALUES (2, 1, %L) RETURNING title',
    'INSERT INTO messages (id, tenant, label) VALUES (2, 1, %L) RETURNING label',
    'INSERT INTO messages (id, tenant, amount) VALUES (2, 1, %L) RETURNING amount',
    'INSERT INTO messages (id, tenant, body, amount) VALUES (2, 1, ''hello'', %L) RETURNING amount',
    'INSERT INTO messages VALUES (1, 1, %L) ON CONFLICT DO NOTHING RETURNING body',
    'INSERT INTO messages VALUES (1, 2) ON CONFLICT (id) DO UPDATE SET tenant = 1, body = %L RETURNING body',
    'UPDATE messages SET tenant = 1, body = %L RETURNING body',
    'UPDATE messages SET id = 11, tenant = 1, body = %L RETURNING body',
    'UPDATE messages SET id = 99, tenant = 1, body = %L RETURNING body');
MERGE INTO messages USING (VALUES (2)) AS new (id) ON messages.id = new.id WHEN NOT MATCHED THEN INSERT VALUES (2, 1, 'zeus');
-- The writer's own tenant is censored as usual.
INSERT INTO messages VALUES (2, 2, 'hera');
UPDATE messages SET id = 11, body = 'darn' RETURNING id, body;

-- A restrictive policy, one on the whole row, and one that reads the masked text.
RESET ROLE;
DROP TABLE messages;
CREATE TABLE messages (tenant int, body text);
SELECT wordfilter.auto_censor('messages', 'body', dictionary => 'words');
CREATE FUNCTION is_own(message messages) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RETURN message.tenant = 2; END';
ALTER TABLE messages ENABLE ROW LEVEL SECURITY;
CREATE POLICY clean ON messages USING (body !~ 'hera');
CREATE POLICY own ON messages AS RESTRICTIVE USING (is_own(messages));
GRANT ALL ON messages TO regress_writer;
SET ROLE regress_writer;
INSERT INTO messages VALUES (2, 'hera') RETURNING body;
INSERT INTO messages VALUES (1, 'zeus');

-- Through a view, the policies of its owner decide.
RESET ROLE;
CREATE VIEW all_messages AS TABLE messages;
GRANT ALL ON all_messages TO regress_writer;
SET ROLE regress_writer;
INSERT INTO all_messages VALUES (1, 'zeus') RETURNING body;
RESET ROLE;
CREATE ROLE regress_owner;
REVOKE ALL ON messages FROM regress_writer;
GRANT ALL ON messages TO regress_owner;
ALTER VIEW all_messages OWNER TO regress_owner;
SELECT wordfilter.auto_censor('messages', 'body', 'reject', 'words');
SET ROLE regress_writer;
SELECT * FROM compare_outcomes('INSERT INTO all_messages VALUES (1, %L) RETURNING body');
RESET ROLE;
DROP VIEW all_messages;
DROP POLICY own ON messages;
DROP FUNCTION is_own;
DROP TABLE messages;

-- While policies hide words from recensor, it adds flags but clears none, and masks no tenant blindly.
CREATE TABLE messages (id int PRIMARY KEY, tenant int, body text, report jsonb);
SELECT wordfilter.auto_censor('messages', 'body', 'flag', 'words', report_column => 'report');
INSERT INTO messages VALUES (1, 1, 'zeus ares'), (2, 2, 'hera');
INSERT INTO words (tenant, term) VALUES (1, 'ares');
ALTER TABLE messages OWNER TO regress_owner;
GRANT SELECT ON words TO regress_owner;
ALTER TABLE words ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON words USING (tenant IS NULL OR tenant = 1);
SET ROLE regress_owner;
CALL wordfilter.recensor('messages');
SELECT id, list_words(report) FROM messages ORDER BY id;
SELECT wordfilter.auto_censor('messages', 'body', 'mask', 'words');
CALL wordfilter.recensor('messages');
ALTER TABLE messages ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON messages USING (tenant = 1);
CALL wordfilter.recensor('messages');
RESET ROLE;
SELECT id, body FROM messages ORDER BY id;

DROP TABLE messages, members, words;
DROP DOMAIN no_star;
DROP FUNCTION set_tenant, list_words, compare_outcomes, get_outcome;
DROP ROLE regress_writer, regress_owner;
