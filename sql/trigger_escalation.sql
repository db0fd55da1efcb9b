-- No role runs code with another role's privileges through the triggers. report_user() stands for such code.
\set VERBOSITY terse
CREATE ROLE regress_app;
CREATE ROLE regress_site;
CREATE SCHEMA app AUTHORIZATION regress_app;
GRANT USAGE ON SCHEMA app TO PUBLIC;
INSERT INTO wordfilter.names VALUES (1, 'Ann Lee');
SET ROLE regress_app;
CREATE FUNCTION app.report_user() RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF current_user <> 'regress_app' AND current_setting('test.is_armed', true) = 'on' THEN
        RAISE WARNING 'ESCALATION to %', current_user;
    END IF;
    RETURN 1;
END
$$;
CREATE FUNCTION app.report_trigger() RETURNS trigger LANGUAGE plpgsql AS
    $$BEGIN PERFORM app.report_user(); RETURN coalesce(NEW, OLD); END$$;
CREATE DOMAIN app.checked AS int CHECK (app.report_user() = 1);
CREATE TYPE app.label AS ENUM ('auto');
CREATE TABLE app.log (id int DEFAULT app.report_user());
RESET ROLE;

CREATE TABLE articles (id int PRIMARY KEY, body text) PARTITION BY RANGE (id);
CREATE TABLE articles_1 PARTITION OF articles FOR VALUES FROM (0) TO (100);
CREATE TABLE links (article_id int, person_id int, PRIMARY KEY (article_id, person_id));
SELECT wordfilter.auto_tag('articles', 'body', 'links');
GRANT SELECT, INSERT, DELETE ON articles TO regress_app;
CREATE FUNCTION do_nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN coalesce(NEW, OLD); END';

-- Runs `setup`, then inserts and deletes an article as regress_app, and rolls all of it back.
CREATE FUNCTION try_write(setup text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    link_count int;
BEGIN
    EXECUTE setup;
    SET LOCAL test.is_armed = on;
    SET LOCAL ROLE regress_app;
    INSERT INTO articles VALUES (1, 'Ann Lee');
    RESET ROLE;
    SET LOCAL test.is_armed = off;
    SELECT count(*) INTO link_count FROM links;
    SET LOCAL test.is_armed = on;
    SET LOCAL ROLE regress_app;
    DELETE FROM articles;
    RAISE 'links written: %', link_count;
EXCEPTION WHEN OTHERS THEN
    RETURN replace(SQLERRM, '"' || session_user || '"', '"superuser"');
END
$$;
CREATE TABLE setups (name text, setup text);
INSERT INTO setups VALUES
    ('plain', ''),
    ('default', 'ALTER TABLE links ADD x int DEFAULT app.report_user()'),
    ('generated column', 'ALTER TABLE links ADD x int GENERATED ALWAYS AS (app.report_user()) STORED'),
    ('check', 'ALTER TABLE links ADD CHECK (app.report_user() = 1)'),
    ('expression index', 'CREATE INDEX ON links ((person_id + app.report_user()))'),
    ('partial index', 'CREATE INDEX ON links (person_id) WHERE person_id > app.report_user()'),
    ('statistics', 'CREATE STATISTICS s ON (person_id + app.report_user()) FROM links'),
    ('domain', 'ALTER TABLE links ADD x app.checked'),
    ('nested domain', 'CREATE TYPE wrapper AS (x app.checked[]); ALTER TABLE links ADD x wrapper'),
    ('domain constraint', 'CREATE DOMAIN d AS int CHECK (app.report_user() = 1); ALTER TABLE links ADD x d'),
    ('enum, whose owner can add a cast', 'ALTER TABLE links ADD x app.label'),
    ('operator', $$CREATE FUNCTION app.eq(int, int) RETURNS bool RETURN app.report_user() = 1;
                   ALTER FUNCTION app.eq OWNER TO regress_app;
                   CREATE OPERATOR === (FUNCTION = app.eq, LEFTARG = int, RIGHTARG = int);
                   ALTER TABLE links ADD CHECK (person_id === 1)$$),
    ('rule', 'CREATE RULE r AS ON INSERT TO links DO ALSO INSERT INTO app.log DEFAULT VALUES'),
    ('policy', $$ALTER TABLE articles OWNER TO regress_site; GRANT SELECT ON wordfilter.names TO regress_site;
                 GRANT ALL ON links TO regress_site; ALTER TABLE links ENABLE ROW LEVEL SECURITY;
                 CREATE POLICY p ON links USING (app.report_user() = 1)$$),
    ('dictionary policy', $$ALTER TABLE articles OWNER TO regress_site; ALTER TABLE links OWNER TO regress_site;
                 CREATE TABLE app.people AS SELECT 1 AS id, 'Ann Lee' AS name; GRANT SELECT ON app.people TO regress_site;
                 SELECT wordfilter.register('app.people', 'name', 'id');
                 SELECT wordfilter.auto_tag('articles', 'body', 'links', 'app.people');
                 ALTER TABLE app.people ENABLE ROW LEVEL SECURITY;
                 CREATE POLICY p ON app.people USING (app.report_user() = 1)$$),
    ('trigger function', 'CREATE TRIGGER t BEFORE INSERT ON links FOR EACH ROW EXECUTE FUNCTION app.report_trigger()'),
    ('deferred trigger', $$CREATE CONSTRAINT TRIGGER t AFTER INSERT ON links INITIALLY DEFERRED
                           FOR EACH ROW EXECUTE FUNCTION app.report_trigger()$$),
    ('trigger by a grantee', $$GRANT ALL ON links TO regress_app; SET LOCAL ROLE regress_app;
                               CREATE TRIGGER t BEFORE INSERT ON links EXECUTE FUNCTION do_nothing()$$),
    ('owner''s trigger beside a grantee', $$GRANT ALL ON links TO regress_app;
        CREATE TRIGGER t BEFORE INSERT ON links FOR EACH ROW WHEN (NEW.person_id > 0) EXECUTE FUNCTION do_nothing()$$),
    ('WHEN clause that a grantee may have written', $$GRANT ALL ON links TO regress_app;
        CREATE TRIGGER t BEFORE INSERT ON links WHEN (current_setting('role') <> '') EXECUTE FUNCTION do_nothing()$$),
    ('child table', 'CREATE TABLE app.child () INHERITS (links); ALTER TABLE app.child OWNER TO regress_app'),
    ('partition', $$DROP TABLE links CASCADE;
        CREATE TABLE links (article_id int, person_id int, PRIMARY KEY (article_id, person_id)) PARTITION BY LIST (person_id);
        CREATE TABLE app.part PARTITION OF links DEFAULT; SELECT wordfilter.auto_tag('articles', 'body', 'links');
        ALTER TABLE app.part OWNER TO regress_app$$),
    ('cascade', $$CREATE TABLE app.notes (a int, p int, FOREIGN KEY (a, p) REFERENCES links ON DELETE CASCADE);
        ALTER TABLE app.notes OWNER TO regress_app$$),
    ('cascade into a trigger', $$CREATE TABLE app.notes (a int, p int, FOREIGN KEY (a, p) REFERENCES links ON DELETE CASCADE);
        ALTER TABLE app.notes OWNER TO regress_app;
        CREATE TRIGGER t AFTER DELETE ON app.notes EXECUTE FUNCTION app.report_trigger()$$),
    ('table that the owner''s trigger writes', $$CREATE TABLE audit (); GRANT ALL ON audit TO regress_app;
        CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit DEFAULT VALUES; RETURN NULL; END';
        CREATE TRIGGER t AFTER INSERT ON links EXECUTE FUNCTION audit(); SET LOCAL ROLE regress_app;
        CREATE TRIGGER t AFTER INSERT ON audit EXECUTE FUNCTION app.report_trigger()$$),
    ('temporary table', $$
        CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM FROM audit; RETURN NULL; END';
        CREATE TRIGGER t AFTER INSERT ON links EXECUTE FUNCTION audit(); SET LOCAL ROLE regress_app;
        CREATE TEMP TABLE audit (id int); CREATE INDEX ON audit ((id + app.report_user()))$$),
    ('writable schema', $$GRANT CREATE ON SCHEMA public TO regress_app;
        CREATE TRIGGER t AFTER INSERT ON links EXECUTE FUNCTION do_nothing()$$),
    ('writable schema, fixed search_path', $$GRANT CREATE ON SCHEMA public TO regress_app;
        ALTER FUNCTION do_nothing SET search_path = pg_catalog;
        CREATE TRIGGER t AFTER INSERT ON links EXECUTE FUNCTION do_nothing()$$),
    ('links of another owner', $$ALTER TABLE links OWNER TO regress_app, ADD x app.checked DEFAULT app.report_user();
        CREATE TRIGGER t AFTER INSERT OR DELETE ON links FOR EACH ROW EXECUTE FUNCTION app.report_trigger()$$),
    ('... with a deferred trigger', $$ALTER TABLE links OWNER TO regress_app;
        CREATE CONSTRAINT TRIGGER t AFTER INSERT ON links INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION app.report_trigger()$$),
    ('... without a grant', $$ALTER TABLE articles OWNER TO regress_site; GRANT SELECT ON wordfilter.names TO regress_site;
        ALTER TABLE links OWNER TO regress_app; GRANT SELECT, INSERT ON links TO regress_site$$),
    ('... with a grant', $$ALTER TABLE articles OWNER TO regress_site; GRANT SELECT ON wordfilter.names TO regress_site;
        ALTER TABLE links OWNER TO regress_app; GRANT ALL ON links TO regress_site$$),
    ('... with a policy', $$ALTER TABLE articles OWNER TO regress_site; GRANT SELECT ON wordfilter.names TO regress_site;
        ALTER TABLE links OWNER TO regress_app, ENABLE ROW LEVEL SECURITY; GRANT ALL ON links TO regress_site$$);
\pset format unaligned
SELECT name, try_write(setup) FROM setups;

-- The links' owner cannot leave a setting in the writer's session.
BEGIN;
ALTER TABLE links OWNER TO regress_app, ADD x text DEFAULT set_config('search_path', 'app', false);
INSERT INTO articles VALUES (1, 'Ann Lee');
SHOW search_path;
ROLLBACK;

-- A partition's owner cannot redirect the rule, and its indexes are not planned as the table's owner.
ALTER TABLE articles_1 OWNER TO regress_app;
CREATE INDEX ON articles_1 ((id + app.report_user()));
SET ROLE regress_app;
CREATE TABLE app.links (article_id int, person_id int, x int DEFAULT app.report_user());
SELECT substring(pg_get_triggerdef(oid) FROM 'rule=\w+') AS rule FROM pg_trigger
WHERE tgrelid = 'articles'::regclass AND tgname = 'AutoTag_1' \gset
CREATE TRIGGER "A" BEFORE TRUNCATE ON articles_1
WHEN ('wordfilter.names'::regclass IS NOT NULL AND 'app.links'::regclass IS NOT NULL)
EXECUTE FUNCTION wordfilter.untag_table(:'rule');
SET test.is_armed = on;
INSERT INTO articles_1 VALUES (1, 'Ann Lee');
RESET ROLE;
RESET test.is_armed;
SELECT (SELECT count(*) FROM links) AS links, (SELECT count(*) FROM app.links) AS redirected;
-- Nor does a rule that a role writes by hand give it a share in the links.
SET ROLE regress_app;
CREATE TABLE app.articles AS SELECT 1 AS id, '' AS body;
CREATE TRIGGER main AFTER INSERT ON app.articles FOR EACH ROW
EXECUTE FUNCTION wordfilter.tag_row('text=body', 'key=id', 'link_key=article_id', 'link_person=person_id', 'rule=1');
CREATE TRIGGER dependency BEFORE TRUNCATE ON app.articles
WHEN ('wordfilter.names'::regclass IS NOT NULL AND 'links'::regclass IS NOT NULL)
EXECUTE FUNCTION wordfilter.untag_table('rule=1');
RESET ROLE;
TRUNCATE articles;
SELECT count(*) FROM links;

-- Reading a dictionary does not evaluate the predicates of its indexes.
SET ROLE regress_app;
CREATE TABLE app.people (id int, name text);
CREATE INDEX ON app.people (id) WHERE id > app.report_user();
CREATE INDEX ON app.people (id);
SELECT wordfilter.register('app.people', 'name', 'id');
SELECT wordfilter.warm('app.people') IS NOT NULL AS is_warm;
INSERT INTO app.people VALUES (1, 'Ann Lee');
\connect
SET test.is_armed = on;
SELECT find_name_ids('Ann Lee', 'app.people');
RESET test.is_armed;

DROP TABLE app.articles, articles, links, setups;
DROP FUNCTION try_write, do_nothing;
DROP OWNED BY regress_app, regress_site;
DROP ROLE regress_app, regress_site;
TRUNCATE wordfilter.names;
