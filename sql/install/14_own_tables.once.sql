-- The extension's own dictionaries. src/pg/dictionary/register.h says how dumps keep their settings.

CREATE TABLE wordfilter.names (id bigint, name text) USING heap;
CREATE INDEX ON wordfilter.names (id);
-- It has no primary key, and a publication FOR ALL TABLES would refuse UPDATE and DELETE.
ALTER TABLE wordfilter.names REPLICA IDENTITY FULL;
SELECT wordfilter.register('wordfilter.names', '{name}'::text[], 'id');
SELECT pg_catalog.pg_extension_config_dump('wordfilter.names', '');
COMMENT ON TABLE wordfilter.names IS 'the default dictionary of find_names';

SELECT wordfilter.create_dictionary('wordfilter.profanity', include_builtin => true);
SELECT pg_catalog.pg_extension_config_dump('wordfilter.profanity', '');
SELECT pg_catalog.pg_extension_config_dump('wordfilter.profanity_id_seq', '');
COMMENT ON TABLE wordfilter.profanity IS 'additions and exceptions to the built-in lists';

GRANT SELECT ON wordfilter.profanity, wordfilter.profanity_id_seq, wordfilter.dictionaries TO PUBLIC;
-- The database's owner can dump and restore it.
GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON wordfilter.names, wordfilter.profanity TO pg_database_owner;
GRANT UPDATE ON wordfilter.profanity_id_seq TO pg_database_owner;

CREATE TABLE wordfilter.changed_settings (dictionary text PRIMARY KEY, arguments text[]);
GRANT SELECT ON wordfilter.changed_settings TO PUBLIC;
COMMENT ON TABLE wordfilter.changed_settings IS 'internal: takes the settings in a dump of version 0.1.0';

CREATE TRIGGER apply AFTER INSERT OR UPDATE ON wordfilter.changed_settings
  FOR EACH ROW EXECUTE FUNCTION wordfilter.apply_changed_settings();
