-- Making tables dictionaries. src/pg/catalog/settings.h lists the settings, by the names of these arguments.

CREATE FUNCTION wordfilter.register(
  dictionary regclass, term_columns text[], key_column text = NULL, mode text = 'words',
  case_sensitive boolean = false, include_builtin boolean = false, prefixes text[] = NULL,
  scope_column text = NULL, inflect text[] = NULL, short_forms boolean = false
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_register';
COMMENT ON FUNCTION wordfilter.register(regclass, text[], text, text, boolean, boolean, text[], text, text[], boolean)
  IS 'makes a table a dictionary, or replaces its settings';

-- An array literal arrives here too, since its type is unknown.
CREATE FUNCTION wordfilter.register(
  dictionary regclass, term_columns text, key_column text = NULL, mode text = 'words',
  case_sensitive boolean = false, include_builtin boolean = false, prefixes text[] = NULL,
  scope_column text = NULL, inflect text[] = NULL, short_forms boolean = false
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_register';
COMMENT ON FUNCTION wordfilter.register(regclass, text, text, text, boolean, boolean, text[], text, text[], boolean)
  IS 'makes a table a dictionary, or replaces its settings';

CREATE FUNCTION wordfilter.unregister(dictionary regclass) RETURNS void
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_unregister';
COMMENT ON FUNCTION wordfilter.unregister IS 'makes a dictionary an ordinary table again';

CREATE FUNCTION wordfilter.create_dictionary(
  name text, mode text = 'profanity', case_sensitive boolean = false, include_builtin boolean = false,
  inflect text[] = NULL
) RETURNS regclass LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_create_dictionary';
COMMENT ON FUNCTION wordfilter.create_dictionary IS 'creates a table like wordfilter.profanity, and registers it';

CREATE FUNCTION wordfilter.apply_changed_settings() RETURNS trigger
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_apply_changed_settings';
COMMENT ON FUNCTION wordfilter.apply_changed_settings IS 'internal: applies the rows of wordfilter.changed_settings';

CREATE FUNCTION wordfilter.on_ddl() RETURNS event_trigger
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_follow_ddl';
COMMENT ON FUNCTION wordfilter.on_ddl IS 'internal: keeps dictionaries and triggers in step with the schema';
