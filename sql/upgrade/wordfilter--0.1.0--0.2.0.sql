\echo Use "ALTER EXTENSION wordfilter UPDATE" to load this file. \quit

DROP EVENT TRIGGER wordfilter_dictionary_altered, wordfilter_dictionary_dropped, wordfilter_extension_dropped,
  wordfilter_follow_column_renames, wordfilter_check_trigger_author, wordfilter_forget_retag_progress;

-- Appends defaulted arguments to a function in place, by copying its signature from a scratch function.
-- An overload would make old calls ambiguous, and a new function would lose the old one's views and privileges.
CREATE OR REPLACE FUNCTION wordfilter.append_arguments(old regprocedure, arguments text) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  result text := pg_get_function_result(old);
BEGIN
  EXECUTE format('CREATE %s wordfilter.scratch(%s, %s) %s LANGUAGE plpgsql AS ''BEGIN END''',
                 CASE WHEN result IS NULL THEN 'PROCEDURE' ELSE 'FUNCTION' END,
                 pg_get_function_arguments(old), arguments, 'RETURNS ' || result);
  UPDATE pg_proc
  SET (pronargs, pronargdefaults, proargtypes, proallargtypes, proargmodes, proargnames, proargdefaults) = (
    SELECT pronargs, pronargdefaults, proargtypes, proallargtypes, proargmodes, proargnames, proargdefaults
    FROM pg_proc WHERE oid = 'wordfilter.scratch'::text::regproc::oid)
  WHERE oid = old::oid;
  DROP ROUTINE wordfilter.scratch;
END
$$;

SELECT wordfilter.append_arguments(old::regprocedure,
  $$format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL$$)
FROM (VALUES
  ('censor(text, regclass, text, int, int)'),
  ('has_profanity(text, regclass, int)'),
  ('profanity_report(text, regclass, text, int)'),
  ('find_names(text, regclass)'),
  ('find_name_ids(text, regclass)'),
  ('find_terms(text, regclass, boolean)'),
  ('has_terms(text, regclass)'),
  ('wordfilter.explain(text, regclass)')) AS functions(old);

SELECT wordfilter.append_arguments(old::regprocedure, arguments)
FROM (VALUES
  ('censor_words(text, text[], text)', $$format text = 'text'$$),
  ('suggest_terms(text, regclass, int)', 'scope anycompatible = NULL::text'),
  ('wordfilter.create_dictionary(text, text, boolean, boolean)', 'inflect text[] = NULL'),
  ('wordfilter.retag(regclass, boolean, int)', 'keys text[] = NULL, where_clause text = NULL')) AS functions(old, arguments);

-- These have two forms, for one column and for several.
SELECT wordfilter.append_arguments(format(old, columns)::regprocedure, arguments)
FROM (VALUES ('text'), ('text[]')) AS forms(columns), (VALUES
  ('wordfilter.register(regclass, %s, text, text, boolean, boolean, text[])',
   'scope_column text = NULL, inflect text[] = NULL, short_forms boolean = false'),
  ('wordfilter.auto_tag(regclass, %s, regclass, regclass, text, text, text)',
   $$format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
     members text[] = NULL, origin_column text = NULL, count_column text = NULL$$),
  ('wordfilter.auto_censor(regclass, %s, text, regclass, text, int, text, boolean)',
   $$format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
     members text[] = NULL$$)) AS functions(old, arguments);

DROP FUNCTION wordfilter.append_arguments;

-- An unfinished retag starts again.
DROP TABLE wordfilter.retag_progress;

-- Change tracking; see docs/tracking.md.

CREATE OR REPLACE FUNCTION wordfilter.ignore_write() RETURNS trigger
  LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
COMMENT ON FUNCTION wordfilter.ignore_write IS 'internal: keeps SQL and replication from writing to the change log';

CREATE OR REPLACE FUNCTION wordfilter.log_change(old_table oid, old_row tid, new_table oid, new_row tid) RETURNS boolean
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_log_change';
COMMENT ON FUNCTION wordfilter.log_change IS 'internal: logs a change to a row of a dictionary, and returns false';

CREATE OR REPLACE FUNCTION wordfilter.registered() RETURNS trigger
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_registered';
COMMENT ON FUNCTION wordfilter.registered IS 'internal: marks the triggers of a dictionary, and holds its settings';
-- Making tables dictionaries. src/pg/catalog/settings.h lists the settings, by the names of these arguments.

CREATE OR REPLACE FUNCTION wordfilter.register(
  dictionary regclass, term_columns text[], key_column text = NULL, mode text = 'words',
  case_sensitive boolean = false, include_builtin boolean = false, prefixes text[] = NULL,
  scope_column text = NULL, inflect text[] = NULL, short_forms boolean = false
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_register';
COMMENT ON FUNCTION wordfilter.register(regclass, text[], text, text, boolean, boolean, text[], text, text[], boolean)
  IS 'makes a table a dictionary, or replaces its settings';

-- An array literal arrives here too, since its type is unknown.
CREATE OR REPLACE FUNCTION wordfilter.register(
  dictionary regclass, term_columns text, key_column text = NULL, mode text = 'words',
  case_sensitive boolean = false, include_builtin boolean = false, prefixes text[] = NULL,
  scope_column text = NULL, inflect text[] = NULL, short_forms boolean = false
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_register';
COMMENT ON FUNCTION wordfilter.register(regclass, text, text, text, boolean, boolean, text[], text, text[], boolean)
  IS 'makes a table a dictionary, or replaces its settings';

CREATE OR REPLACE FUNCTION wordfilter.unregister(dictionary regclass) RETURNS void
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_unregister';
COMMENT ON FUNCTION wordfilter.unregister IS 'makes a dictionary an ordinary table again';

CREATE OR REPLACE FUNCTION wordfilter.create_dictionary(
  name text, mode text = 'profanity', case_sensitive boolean = false, include_builtin boolean = false,
  inflect text[] = NULL
) RETURNS regclass LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_create_dictionary';
COMMENT ON FUNCTION wordfilter.create_dictionary IS 'creates a table like wordfilter.profanity, and registers it';

CREATE OR REPLACE FUNCTION wordfilter.apply_changed_settings() RETURNS trigger
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_apply_changed_settings';
COMMENT ON FUNCTION wordfilter.apply_changed_settings IS 'internal: applies the rows of wordfilter.changed_settings';

CREATE OR REPLACE FUNCTION wordfilter.on_ddl() RETURNS event_trigger
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_follow_ddl';
COMMENT ON FUNCTION wordfilter.on_ddl IS 'internal: keeps dictionaries and triggers in step with the schema';
-- The state of the dictionaries.

CREATE OR REPLACE FUNCTION wordfilter.warm(dictionary regclass) RETURNS void
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_warm';
COMMENT ON FUNCTION wordfilter.warm IS 'builds the shared image of a dictionary now';

CREATE OR REPLACE FUNCTION wordfilter.dictionary_state(
  dictionary regclass, OUT mode text, OUT term_columns text[], OUT key_column text, OUT case_sensitive boolean,
  OUT include_builtin boolean, OUT prefixes text[], OUT problem text, OUT scope_column text, OUT inflect text[],
  OUT short_forms boolean, OUT severity_column text, OUT category_column text, OUT allow_column text
) LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'wordfilter_dictionary_status';
COMMENT ON FUNCTION wordfilter.dictionary_state IS 'internal: a dictionary''s settings, if the caller may read it';

CREATE OR REPLACE FUNCTION wordfilter.term_count(dictionary regclass) RETURNS bigint
  LANGUAGE c STABLE STRICT COST 10000 AS 'MODULE_PATHNAME', 'wordfilter_term_count';
COMMENT ON FUNCTION wordfilter.term_count IS 'internal: how many of a dictionary''s terms can match';

CREATE OR REPLACE FUNCTION wordfilter.image_size(dictionary regclass) RETURNS bigint
  LANGUAGE c STABLE STRICT COST 10000 AS 'MODULE_PATHNAME', 'wordfilter_image_size';
COMMENT ON FUNCTION wordfilter.image_size IS 'internal: the bytes in a dictionary''s shared image';

-- Only a query that uses terms or image_bytes builds images.
CREATE OR REPLACE VIEW wordfilter.dictionaries AS
SELECT dictionary, mode,
  CASE WHEN mode IS NOT NULL AND problem IS NULL THEN wordfilter.term_count(dictionary) END AS terms,
  CASE WHEN mode IS NOT NULL AND problem IS NULL THEN wordfilter.image_size(dictionary) END AS image_bytes,
  term_columns, key_column, case_sensitive, include_builtin, prefixes, problem,
  scope_column, inflect, short_forms, severity_column, category_column, allow_column
FROM (
  SELECT DISTINCT tgrelid::regclass AS dictionary FROM pg_catalog.pg_trigger
  WHERE tgfoid = 'wordfilter.registered'::regproc::oid AND tgparentid = 0::oid
) registered, wordfilter.dictionary_state(dictionary)
WHERE mode IS NOT NULL;
COMMENT ON VIEW wordfilter.dictionaries IS 'the dictionaries that the current user may read';

-- Matching functions. They are not STRICT, so that a NULL option is an error and can never erase a text.
--
-- The costs are those of a message (100) and of an article (300). From about 70, a call costs more than
-- passing its row from a parallel worker, so the planner uses workers also where nothing is aggregated.

CREATE OR REPLACE FUNCTION wordfilter.planner_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'wordfilter_planner_support' LANGUAGE c STRICT;
COMMENT ON FUNCTION wordfilter.planner_support(internal) IS 'internal: has the planner count each call in a lateral join';

CREATE OR REPLACE FUNCTION censor(
    body text, dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1, keep int = 0,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS text
AS 'MODULE_PATHNAME', 'wordfilter_censor' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION censor(text, regclass, text, int, int, text, anycompatible, text[], text[]) IS
    'the text with each match masked';

CREATE OR REPLACE FUNCTION censor(
    body jsonb, dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1, keep int = 0,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS jsonb
AS 'MODULE_PATHNAME', 'wordfilter_censor_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION censor(jsonb, regclass, text, int, int, text, anycompatible, text[], text[], text[]) IS
    'the text with each match masked, for jsonb';

CREATE OR REPLACE FUNCTION censor(
    body text[], dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1, keep int = 0,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS text[]
AS 'MODULE_PATHNAME', 'wordfilter_censor_array' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION censor(text[], regclass, text, int, int, text, anycompatible, text[], text[]) IS
    'the text with each match masked, for an array';

CREATE OR REPLACE FUNCTION censor_words(body text, words text[], mask text = '*', format text = 'text')
RETURNS text
AS 'MODULE_PATHNAME', 'wordfilter_censor_words' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION censor_words(text, text[], text, text) IS 'the text with the given words masked, disguised or not';

CREATE OR REPLACE FUNCTION has_profanity(
    body text, dictionary regclass = 'wordfilter.profanity', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_profanity' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_profanity(text, regclass, int, text, anycompatible, text[], text[]) IS
    'whether censor would mask anything in the text';

CREATE OR REPLACE FUNCTION has_profanity(
    body jsonb, dictionary regclass = 'wordfilter.profanity', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_profanity_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_profanity(jsonb, regclass, int, text, anycompatible, text[], text[], text[]) IS
    'whether censor would mask anything in the text, for jsonb';

CREATE OR REPLACE FUNCTION has_profanity(
    body text[], dictionary regclass = 'wordfilter.profanity', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_profanity_array' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_profanity(text[], regclass, int, text, anycompatible, text[], text[]) IS
    'whether censor would mask anything in the text, for an array';

CREATE OR REPLACE FUNCTION profanity_report(
    body text, dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS jsonb
AS 'MODULE_PATHNAME', 'wordfilter_profanity_report' LANGUAGE c STABLE PARALLEL SAFE COST 200
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION profanity_report(text, regclass, text, int, text, anycompatible, text[], text[]) IS
    'the matches and the censored text, in the shape of the ApiLayer Bad Words API';

CREATE OR REPLACE FUNCTION profanity_report(
    body jsonb, dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS jsonb
AS 'MODULE_PATHNAME', 'wordfilter_profanity_report_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 200
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION profanity_report(jsonb, regclass, text, int, text, anycompatible, text[], text[], text[]) IS
    'the matches and the censored text, in the shape of the ApiLayer Bad Words API, for jsonb';

CREATE OR REPLACE FUNCTION profanity_report(
    body text[], dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS jsonb
AS 'MODULE_PATHNAME', 'wordfilter_profanity_report_array' LANGUAGE c STABLE PARALLEL SAFE COST 200
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION profanity_report(text[], regclass, text, int, text, anycompatible, text[], text[]) IS
    'the matches and the censored text, in the shape of the ApiLayer Bad Words API, for an array';

CREATE OR REPLACE FUNCTION find_names(
    body text, dictionary regclass = 'wordfilter.names',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS TABLE (person_id bigint, name text, start int, length int, matched text)
AS 'MODULE_PATHNAME', 'wordfilter_find_names' LANGUAGE c STABLE PARALLEL SAFE COST 300 ROWS 2
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_names(text, regclass, text, anycompatible, text[], text[]) IS
    'each name in the text, with its ID and position';

CREATE OR REPLACE FUNCTION find_name_ids(
    body text, dictionary regclass = 'wordfilter.names',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS bigint[]
AS 'MODULE_PATHNAME', 'wordfilter_find_name_ids' LANGUAGE c STABLE PARALLEL SAFE COST 300
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_name_ids(text, regclass, text, anycompatible, text[], text[]) IS
    'the IDs of the names in the text, distinct and ascending';

CREATE OR REPLACE FUNCTION find_name_ids(
    body jsonb, dictionary regclass = 'wordfilter.names',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS bigint[]
AS 'MODULE_PATHNAME', 'wordfilter_find_name_ids_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 300
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_name_ids(jsonb, regclass, text, anycompatible, text[], text[], text[]) IS
    'the IDs of the names in the text, distinct and ascending, for jsonb';

CREATE OR REPLACE FUNCTION find_name_ids(
    body text[], dictionary regclass = 'wordfilter.names',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS bigint[]
AS 'MODULE_PATHNAME', 'wordfilter_find_name_ids_array' LANGUAGE c STABLE PARALLEL SAFE COST 300
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_name_ids(text[], regclass, text, anycompatible, text[], text[]) IS
    'the IDs of the names in the text, distinct and ascending, for an array';

CREATE OR REPLACE FUNCTION find_terms(
    body text, dictionary regclass, overlapping boolean = false,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS TABLE (key text, term text, start int, length int, matched text, severity int, category text)
AS 'MODULE_PATHNAME', 'wordfilter_find_terms' LANGUAGE c STABLE PARALLEL SAFE COST 300 ROWS 2
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_terms(text, regclass, boolean, text, anycompatible, text[], text[]) IS
    'each term in the text, with its key and position';

CREATE OR REPLACE FUNCTION has_terms(
    body text, dictionary regclass,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_terms' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_terms(text, regclass, text, anycompatible, text[], text[]) IS
    'whether the text has a term of the dictionary';

CREATE OR REPLACE FUNCTION has_terms(
    body jsonb, dictionary regclass,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_terms_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_terms(jsonb, regclass, text, anycompatible, text[], text[], text[]) IS
    'whether the text has a term of the dictionary, for jsonb';

CREATE OR REPLACE FUNCTION has_terms(
    body text[], dictionary regclass,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_terms_array' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_terms(text[], regclass, text, anycompatible, text[], text[]) IS
    'whether the text has a term of the dictionary, for an array';

CREATE OR REPLACE FUNCTION replace_terms(
    body text, dictionary regclass, template text, first_only boolean = false,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS text
AS 'MODULE_PATHNAME', 'wordfilter_replace_terms' LANGUAGE c STABLE PARALLEL SAFE COST 300
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION replace_terms(text, regclass, text, boolean, text, anycompatible, text[], text[]) IS
    'the text with each match replaced by a template, to link, highlight or pseudonymise it';

CREATE OR REPLACE FUNCTION suggest_terms(prefix text, dictionary regclass, max_results int = 10, scope anycompatible = NULL::text)
RETURNS TABLE (key text, term text)
AS 'MODULE_PATHNAME', 'wordfilter_suggest_terms' LANGUAGE c STABLE PARALLEL SAFE COST 200 ROWS 10
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION suggest_terms(text, regclass, int, anycompatible) IS
    'the terms that start with the prefix, in folded order';

CREATE OR REPLACE FUNCTION wordfilter.explain(
    body text, dictionary regclass = 'wordfilter.profanity',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS TABLE (
    key text, term text, start int, length int, matched text, severity int, builtin boolean,
    foldings text[], kept boolean, reason text)
AS 'MODULE_PATHNAME', 'wordfilter_explain' LANGUAGE c STABLE PARALLEL SAFE COST 500 ROWS 5
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION wordfilter.explain(text, regclass, text, anycompatible, text[], text[]) IS
    'each candidate in the text, kept or dropped, with the foldings applied and the reason';

CREATE OR REPLACE FUNCTION wordfilter.lint(dictionary regclass)
RETURNS TABLE (key text, term text, problem text)
AS 'MODULE_PATHNAME', 'wordfilter_lint' LANGUAGE c STABLE PARALLEL SAFE COST 10000 ROWS 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION wordfilter.lint(regclass) IS
    'entries that can never match, repeats, and entries that fold to the same spelling';
-- Triggers that tag and censor rows as they are written. src/pg/catalog/trigger_config.h has their stored form.

CREATE OR REPLACE FUNCTION wordfilter.auto_tag(
    articles regclass, columns text[], links regclass, dictionary regclass = 'wordfilter.names',
    article_column text = 'article_id', person_column text = 'person_id', key_column text = NULL,
    format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL, origin_column text = NULL, count_column text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_auto_tag' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.auto_tag(
    regclass, text[], regclass, regclass, text, text, text, text, text, text[], text[], text[], text, text) IS
    'keep a row in the links table for each article and each person that it names';

CREATE OR REPLACE FUNCTION wordfilter.auto_tag(
    articles regclass, columns text, links regclass, dictionary regclass = 'wordfilter.names',
    article_column text = 'article_id', person_column text = 'person_id', key_column text = NULL,
    format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL, origin_column text = NULL, count_column text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_auto_tag' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.auto_tag(
    regclass, text, regclass, regclass, text, text, text, text, text, text[], text[], text[], text, text) IS
    'auto_tag for one column, or for an array literal';

CREATE OR REPLACE PROCEDURE wordfilter.retag(
    articles regclass, prune boolean = false, batch_size int = 10000, keys text[] = NULL, where_clause text = NULL)
AS 'MODULE_PATHNAME', 'wordfilter_retag' LANGUAGE c;
COMMENT ON PROCEDURE wordfilter.retag IS 'tag the stored articles, committing each batch';

CREATE OR REPLACE PROCEDURE wordfilter.recensor(target regclass, batch_size int = 10000)
AS 'MODULE_PATHNAME', 'wordfilter_recensor' LANGUAGE c;
COMMENT ON PROCEDURE wordfilter.recensor IS 'apply the rules of auto_censor to the stored rows, committing each batch';

CREATE OR REPLACE FUNCTION wordfilter.auto_censor(
    target regclass, columns text[], action text = 'mask', dictionary regclass = 'wordfilter.profanity',
    mask text = '*', min_severity int = 1, report_column text = NULL, keep_original boolean = false,
    format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_auto_censor' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.auto_censor(
    regclass, text[], text, regclass, text, int, text, boolean, text, text, text[], text[], text[]) IS
    'mask the columns, or reject or flag the row, before each write';

CREATE OR REPLACE FUNCTION wordfilter.auto_censor(
    target regclass, columns text, action text = 'mask', dictionary regclass = 'wordfilter.profanity',
    mask text = '*', min_severity int = 1, report_column text = NULL, keep_original boolean = false,
    format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_auto_censor' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.auto_censor(
    regclass, text, text, regclass, text, int, text, boolean, text, text, text[], text[], text[]) IS
    'auto_censor for one column, or for an array literal';

CREATE OR REPLACE FUNCTION wordfilter.drop_triggers(target regclass)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_drop_triggers' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.drop_triggers(regclass) IS 'remove what auto_tag and auto_censor put on the table';

CREATE OR REPLACE FUNCTION wordfilter.tag_row() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_tag_row' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.tag_row() IS 'internal: the row trigger of auto_tag';

CREATE OR REPLACE FUNCTION wordfilter.untag_table() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_untag_table' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.untag_table() IS 'internal: the TRUNCATE trigger of auto_tag';

CREATE OR REPLACE FUNCTION wordfilter.write_links() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_write_links' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.write_links() IS 'internal: the statement trigger of auto_tag';

CREATE OR REPLACE FUNCTION wordfilter.censor_row() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_censor_row' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.censor_row() IS 'internal: the trigger of auto_censor';

CREATE OR REPLACE FUNCTION wordfilter.censor_row_first() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_censor_row_first' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.censor_row_first() IS 'internal: censors a row ahead of the table''s other triggers';

CREATE OR REPLACE FUNCTION wordfilter.anchor() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_anchor' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.anchor() IS 'internal: does nothing; its trigger refers to the dictionary of auto_censor';

CREATE OR REPLACE FUNCTION wordfilter.needs_recensoring(VARIADIC "any") RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_needs_recensoring' LANGUAGE c STABLE COST 1000;
COMMENT ON FUNCTION wordfilter.needs_recensoring IS 'internal: whether recensor would change a row';
-- Citus: a dictionary is an ordinary table on the coordinator, and each worker keeps a copy of it.
-- This file makes the copies; the next one feeds them. See docs/scale-out.md.

-- The columns that logical replication finds a row by, as SQL.
CREATE OR REPLACE FUNCTION wordfilter.replica_key(dictionary regclass) RETURNS text
  LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (
    SELECT (SELECT string_agg(pg_get_indexdef(indexrelid, n, false), ', ' ORDER BY n)
            FROM generate_series(1, indnkeyatts) AS n)
    FROM pg_index JOIN pg_class ON oid = indrelid
    WHERE indrelid = dictionary AND (indisreplident OR indisprimary AND indimmediate AND relreplident <> 'n')
    ORDER BY indisreplident DESC LIMIT 1);
END
$$;
COMMENT ON FUNCTION wordfilter.replica_key IS 'internal: the columns that identify a replicated row';

-- An array of {"role", "column"}, where the column is null for the whole table.
CREATE OR REPLACE FUNCTION wordfilter.readers_of(dictionary regclass) RETURNS jsonb
  LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (
    SELECT coalesce(jsonb_agg(DISTINCT jsonb_build_object(
      'role', coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), 'column', attname)), '[]')
    FROM (SELECT NULL, coalesce(relacl, acldefault('r', relowner)) FROM pg_class WHERE oid = dictionary
          UNION ALL
          SELECT attname, attacl FROM pg_attribute WHERE attrelid = dictionary AND NOT attisdropped)
      AS lists(attname, acl), aclexplode(acl)
    WHERE privilege_type = 'SELECT');
END
$$;
COMMENT ON FUNCTION wordfilter.readers_of IS 'internal: who may select from a dictionary';

-- Nobody but the owner may write to a copy.
CREATE OR REPLACE FUNCTION wordfilter.set_readers(copy regclass, readers jsonb) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  command text;
BEGIN
  FOR command IN
    SELECT DISTINCT format('REVOKE %s ON %s FROM %s', CASE grantee WHEN relowner THEN 'SELECT' ELSE 'ALL' END, copy,
                           coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
    FROM pg_class JOIN pg_attribute ON attrelid = oid, aclexplode(relacl || attacl || acldefault('r', relowner))
    WHERE oid = copy
  LOOP
    EXECUTE command;
  END LOOP;
  FOR command IN
    SELECT format('GRANT SELECT %s ON %s TO %s', '(' || quote_ident("column") || ')', copy, role)
    FROM jsonb_to_recordset(readers) AS (role text, "column" text)
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
COMMENT ON FUNCTION wordfilter.set_readers IS 'internal: replaces the privileges on a worker''s copy of a dictionary';

-- A copy has no defaults, constraints or triggers of the user's: the coordinator has applied them.
CREATE OR REPLACE FUNCTION wordfilter.describe_copies() RETURNS jsonb
  LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (
    SELECT coalesce(jsonb_agg(jsonb_build_object(
      'name', dictionary,
      'create', concat(
        format('CREATE SCHEMA IF NOT EXISTS %s; CREATE TABLE %s (%s) USING heap;',
               relnamespace::regnamespace, dictionary,
               concat_ws(', ', array_to_string(columns, ', '), 'PRIMARY KEY (' || wordfilter.replica_key(dictionary) || ')')),
        CASE WHEN quote_ident(key_column) IS DISTINCT FROM wordfilter.replica_key(dictionary)
          THEN 'CREATE INDEX ON ' || dictionary::text || ' (' || quote_ident(key_column) || ')' END),
      'oid', pg_class.oid,
      'columns', columns,
      'protect', format('ALTER TABLE %s OWNER TO %s, %s ROW LEVEL SECURITY, %s ROW LEVEL SECURITY',
                        dictionary, relowner::regrole, CASE WHEN relrowsecurity THEN 'ENABLE' ELSE 'DISABLE' END,
                        CASE WHEN relforcerowsecurity THEN 'FORCE' ELSE 'NO FORCE' END),
      'readers', wordfilter.readers_of(dictionary),
      'register', format('LOCK %s;', dictionary) || triggers
    )), '[]')
    FROM wordfilter.dictionaries
    JOIN pg_class ON pg_class.oid = dictionary
    CROSS JOIN LATERAL (
      SELECT array_agg(concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
                                  'COLLATE ' || nullif(attcollation, 0)::regcollation::text,
                                  'GENERATED ALWAYS AS (' || pg_get_expr(adbin, adrelid) || ') STORED')
                       ORDER BY attnum) AS columns
      FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) AND attgenerated <> ''
      WHERE attrelid = dictionary AND attnum > 0 AND NOT attisdropped) AS shape
    CROSS JOIN LATERAL (
      -- As a dump would make them, with all settings.
      SELECT string_agg(format(
        'CREATE OR REPLACE %3$s; ALTER TABLE %1$s ENABLE ALWAYS TRIGGER %2$I;
         ALTER TRIGGER %2$I ON %1$s DEPENDS ON EXTENSION wordfilter;',
        dictionary, tgname, substr(pg_get_triggerdef(pg_trigger.oid), length('CREATE ') + 1)), '' ORDER BY tgname) AS triggers
      FROM pg_trigger WHERE tgrelid = dictionary AND tgfoid = 'wordfilter.registered'::regproc) AS tracking);
END
$$;
COMMENT ON FUNCTION wordfilter.describe_copies IS 'internal: the SQL that makes a copy of each dictionary';

-- A copy's comment tells it from a table of the user's, and changes with the dictionary's shape.
CREATE OR REPLACE FUNCTION wordfilter.copy_comment(definition text) RETURNS text
  LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
  AS $$ SELECT 'copy of a wordfilter dictionary on the coordinator; ' || definition $$;
COMMENT ON FUNCTION wordfilter.copy_comment IS 'internal: the comment that marks a copy of a dictionary';

-- The extension's own tables are on every node, and cannot be dropped.
CREATE OR REPLACE FUNCTION wordfilter.discard_copy(copy regclass) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF copy::text IN ('wordfilter.names', 'wordfilter.profanity') THEN
    PERFORM wordfilter.unregister(copy) FROM wordfilter.dictionaries WHERE dictionary = copy;
    EXECUTE format('TRUNCATE %s', copy);
  ELSE
    EXECUTE format('DROP TABLE %s', copy);
  END IF;
END
$$;
COMMENT ON FUNCTION wordfilter.discard_copy IS 'internal: drops or empties a worker''s copy of a dictionary';

-- A copy that has to be filled is not registered until it is full, so it gives errors, not wrong answers.
CREATE OR REPLACE FUNCTION wordfilter.prepare_copies(copies jsonb) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted record;
  copy regclass;
  note text;
  has_rows boolean;
BEGIN
  PERFORM set_config('citus.enable_ddl_propagation', 'off', true);
  FOR wanted IN SELECT * FROM jsonb_to_recordset(copies) AS (name text, "create" text, protect text, readers jsonb) LOOP
    copy := to_regclass(wanted.name);
    note := coalesce(obj_description(copy, 'pg_class'), '');
    IF copy IS NOT NULL AND NOT starts_with(note, wordfilter.copy_comment('')) THEN
      EXECUTE format('SELECT EXISTS (SELECT FROM %s)', copy) INTO has_rows;
      IF has_rows THEN
        RAISE duplicate_table USING MESSAGE = format('table %s is in the way: it has rows of its own', copy);
      END IF;
    END IF;

    IF note <> wordfilter.copy_comment(wanted.create)
       OR NOT EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = copy) THEN
      PERFORM wordfilter.discard_copy(copy) WHERE copy IS NOT NULL;
      IF to_regclass(wanted.name) IS NULL THEN
        EXECUTE wanted.create;
      END IF;
      EXECUTE format('COMMENT ON TABLE %s IS %L', wanted.name, wordfilter.copy_comment(wanted.create));
    END IF;

    EXECUTE wanted.protect;
    PERFORM wordfilter.set_readers(wanted.name::regclass, wanted.readers);
  END LOOP;
END
$$;
COMMENT ON FUNCTION wordfilter.prepare_copies IS 'internal: makes a worker''s tables for the dictionaries';

CREATE OR REPLACE FUNCTION wordfilter.finish_copies(copies jsonb) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  command text;
BEGIN
  PERFORM set_config('citus.enable_ddl_propagation', 'off', true);
  FOR command IN SELECT register FROM jsonb_to_recordset(copies) AS (register text) LOOP
    EXECUTE command;
  END LOOP;
  PERFORM wordfilter.discard_copy(objoid)
  FROM pg_description
  WHERE classoid = 'pg_class'::regclass AND starts_with(description, wordfilter.copy_comment(''))
    AND objoid NOT IN (SELECT name::regclass FROM jsonb_to_recordset(copies) AS (name text));
END
$$;
COMMENT ON FUNCTION wordfilter.finish_copies IS 'internal: registers a worker''s copies, and discards unwanted ones';
-- Citus: feeds the workers' copies of the dictionaries through one publication.

CREATE OR REPLACE FUNCTION wordfilter.workers() RETURNS TABLE (host text, port integer, slot text)
  LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'Citus is not installed in this database',
      HINT = 'A single server and its standbys need no set-up.';
  END IF;
  IF NOT citus_is_coordinator() THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'this node is not the coordinator',
      HINT = 'Connect to the coordinator, and call this again.';
  END IF;
  RETURN QUERY
    SELECT nodename, nodeport, format('wordfilter_%s_%s', pg_database.oid, nodeid)
    FROM pg_dist_node, pg_database
    WHERE groupid <> 0 AND noderole = 'primary' AND isactive AND datname = current_database()
    ORDER BY nodeid;
END
$$;
COMMENT ON FUNCTION wordfilter.workers IS 'internal: the Citus workers, and the slot that feeds each';

-- The command commits by itself, which CREATE SUBSCRIPTION needs.
CREATE OR REPLACE FUNCTION wordfilter.run_on_worker(host text, port integer, command text) RETURNS text
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  answer record;
BEGIN
  SELECT * INTO answer FROM master_run_on_worker(ARRAY[host], ARRAY[port], ARRAY[command], false);
  IF NOT answer.success THEN
    RAISE external_routine_exception USING
      MESSAGE = format('a command failed on worker %s:%s', host, port), DETAIL = answer.result;
  END IF;
  RETURN answer.result;
END
$$;
COMMENT ON FUNCTION wordfilter.run_on_worker IS 'internal: runs a command on a Citus worker, or raises its error';

CREATE OR REPLACE FUNCTION wordfilter.publish_dictionaries() RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  propagates text := current_setting('citus.enable_ddl_propagation', true);
  unusable record;
  keyless regclass;
  tables text := (SELECT string_agg('ONLY ' || dictionary::text, ', ') FROM wordfilter.dictionaries);
BEGIN
  IF EXISTS (SELECT FROM wordfilter.workers()) AND current_setting('wal_level') <> 'logical' THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'dictionaries reach the workers by logical replication, which is off',
      HINT = 'Set wal_level = logical on the coordinator, and restart it.';
  END IF;
  IF NOT current_setting('is_superuser')::boolean THEN
    RAISE insufficient_privilege USING MESSAGE = 'must be superuser to distribute dictionaries';
  END IF;
  FOR unusable IN SELECT dictionary, problem FROM wordfilter.dictionaries WHERE problem IS NOT NULL LOOP
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = unusable.problem, HINT = format('Mend %s, or unregister it.', unusable.dictionary);
  END LOOP;

  PERFORM set_config('citus.enable_ddl_propagation', 'off', true);
  -- A published table that has no replica identity refuses UPDATE and DELETE.
  FOR keyless IN
    SELECT oid FROM wordfilter.dictionaries, pg_class
    WHERE (oid = dictionary OR oid IN (SELECT relid FROM pg_partition_tree(dictionary)))
      AND relreplident <> 'f' AND wordfilter.replica_key(dictionary) IS NULL
  LOOP
    EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', keyless);
  END LOOP;
  IF NOT EXISTS (SELECT FROM pg_publication WHERE pubname = 'wordfilter_dictionaries') THEN
    CREATE PUBLICATION wordfilter_dictionaries WITH (publish_via_partition_root);
  END IF;
  IF tables IS NOT NULL THEN
    EXECUTE 'ALTER PUBLICATION wordfilter_dictionaries SET TABLE ' || tables;
  END IF;
  -- This also retires the copies that are about to be replaced.
  PERFORM wordfilter.restrict_copies();
  PERFORM set_config('citus.enable_ddl_propagation', propagates, true);
END
$$;
COMMENT ON FUNCTION wordfilter.publish_dictionaries IS 'internal: puts every dictionary in one publication';

-- The worker that reads the slot may still be running, and reconnects soon after it is thrown out.
CREATE OR REPLACE FUNCTION wordfilter.drop_slot(slot text) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  FOR attempt IN 1..1000 LOOP
    BEGIN
      PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = slot;
      RETURN;
    EXCEPTION WHEN object_in_use THEN
      IF attempt = 1000 THEN
        RAISE;
      END IF;
    END;
    PERFORM pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE slot_name = slot;
    PERFORM pg_sleep(0.01);
  END LOOP;
END
$$;
COMMENT ON FUNCTION wordfilter.drop_slot IS 'internal: drops the replication slot of a Citus worker';

CREATE OR REPLACE FUNCTION wordfilter.coordinator_connection() RETURNS text
  LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  connection text := (
    SELECT string_agg(format('%s=''%s''', key, regexp_replace(value, '[''\\]', '\\\&', 'g')), ' ')
    FROM pg_dist_node, LATERAL (VALUES ('host', nodename), ('port', nodeport::text),
                                       ('dbname', current_database()), ('user', current_user)) AS part(key, value)
    WHERE groupid = 0 AND noderole = 'primary');
BEGIN
  IF connection IS NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'the workers do not know the address of the coordinator',
      HINT = 'Call citus_set_coordinator_host, or give a connection string.';
  END IF;
  RETURN connection || ' ' || current_setting('citus.node_conninfo');
END
$$;
COMMENT ON FUNCTION wordfilter.coordinator_connection IS 'internal: how a Citus worker connects to the coordinator';

CREATE OR REPLACE FUNCTION wordfilter.subscribe_workers(copies jsonb, connection text, rebuild boolean) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  worker record;
  its_slot text;
  is_fed boolean;
  commands text[];
  command text;
BEGIN
  -- The slot of a worker that is gone would hold back WAL for ever.
  PERFORM wordfilter.drop_slot(slot_name) FROM pg_replication_slots
  WHERE slot_name ~ format('^wordfilter_%s_\d+$', datoid) AND database = current_database()
    AND slot_name NOT IN (SELECT slot FROM wordfilter.workers());

  FOR worker IN SELECT * FROM wordfilter.workers() LOOP
    its_slot := wordfilter.run_on_worker(worker.host, worker.port, $query$
      SELECT max(coalesce(subslotname, 'none')) FROM pg_subscription JOIN pg_database AS d ON d.oid = subdbid
      WHERE subname = 'wordfilter_dictionaries' AND datname = current_database() $query$);
    is_fed := NOT rebuild AND its_slot = worker.slot
      AND EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = worker.slot AND wal_status <> 'lost');

    commands := '{}';
    IF NOT is_fed THEN
      PERFORM wordfilter.drop_slot(worker.slot);
      IF its_slot <> '' THEN
        commands := ARRAY['ALTER SUBSCRIPTION wordfilter_dictionaries DISABLE',
                          'ALTER SUBSCRIPTION wordfilter_dictionaries SET (slot_name = NONE)',
                          'DROP SUBSCRIPTION wordfilter_dictionaries'];
      END IF;
    END IF;
    commands := commands || format('SELECT wordfilter.prepare_copies(%L)', copies);
    IF NOT is_fed THEN
      commands := commands || format(
        'CREATE SUBSCRIPTION wordfilter_dictionaries CONNECTION %L PUBLICATION wordfilter_dictionaries
           WITH (slot_name = %L, synchronous_commit = local)',
        coalesce(connection, wordfilter.coordinator_connection()), worker.slot);
    ELSE
      IF connection IS NOT NULL THEN
        commands := commands || format('ALTER SUBSCRIPTION wordfilter_dictionaries CONNECTION %L', connection);
      END IF;
      commands := commands || ARRAY['ALTER SUBSCRIPTION wordfilter_dictionaries ENABLE',
                                    'ALTER SUBSCRIPTION wordfilter_dictionaries REFRESH PUBLICATION'];
    END IF;
    FOREACH command IN ARRAY commands LOOP
      PERFORM wordfilter.run_on_worker(worker.host, worker.port, command);
    END LOOP;
  END LOOP;
END
$$;
COMMENT ON FUNCTION wordfilter.subscribe_workers IS 'internal: subscribes each Citus worker to the dictionaries';

CREATE OR REPLACE FUNCTION wordfilter.wait_for_workers(timeout interval = '5 minutes') RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- An asynchronous commit may not have been written yet.
  target pg_lsn := CASE current_setting('synchronous_commit')
    WHEN 'off' THEN pg_current_wal_insert_lsn() ELSE pg_current_wal_lsn() END;
  deadline timestamptz := clock_timestamp() + timeout;
  pause float8 := 0.002;
  worker record;
  applied pg_lsn;
BEGIN
  FOR worker IN SELECT * FROM wordfilter.workers() LOOP
    LOOP
      SELECT confirmed_flush_lsn INTO applied FROM pg_replication_slots WHERE slot_name = worker.slot;
      IF NOT FOUND THEN
        RAISE object_not_in_prerequisite_state USING
          MESSAGE = format('worker %s:%s does not get the dictionaries', worker.host, worker.port),
          HINT = 'Run CALL wordfilter.distribute_dictionaries().';
      END IF;
      EXIT WHEN applied >= target AND wordfilter.run_on_worker(worker.host, worker.port, $query$
        SELECT count(*) FROM pg_subscription_rel JOIN pg_subscription AS s ON s.oid = srsubid
        WHERE subname = 'wordfilter_dictionaries' AND srsubstate NOT IN ('s', 'r') $query$) = '0';
      IF clock_timestamp() > deadline THEN
        RAISE object_not_in_prerequisite_state USING
          MESSAGE = format('the dictionaries of worker %s:%s are still behind', worker.host, worker.port),
          HINT = 'See its log. After DDL on a dictionary, run CALL wordfilter.distribute_dictionaries().';
      END IF;
      PERFORM pg_sleep(pause);
      pause := least(pause * 2, 0.2);
    END LOOP;
  END LOOP;
END
$$;
COMMENT ON FUNCTION wordfilter.wait_for_workers IS 'waits until the Citus workers have all committed changes to dictionaries';

-- A procedure that commits cannot set its search_path, so this one only calls functions that do.
CREATE OR REPLACE PROCEDURE wordfilter.distribute_dictionaries(connection text = NULL, rebuild boolean = false)
  LANGUAGE plpgsql AS $$
DECLARE
  copies pg_catalog.jsonb := wordfilter.describe_copies();
BEGIN
  PERFORM wordfilter.publish_dictionaries();
  -- Making a slot waits for every transaction that has written.
  COMMIT;
  PERFORM wordfilter.subscribe_workers(copies, connection, rebuild IS TRUE);
  PERFORM wordfilter.wait_for_workers();
  PERFORM wordfilter.run_on_worker(host, port, pg_catalog.format('SELECT wordfilter.finish_copies(%L)', copies))
  FROM wordfilter.workers();
END
$$;
COMMENT ON PROCEDURE wordfilter.distribute_dictionaries IS 'gives each Citus worker a live copy of every dictionary';
-- Citus: what auto_tag, auto_censor and retag need on a distributed table. Its triggers fire on the shards.

CREATE OR REPLACE FUNCTION wordfilter.check_distributed_target(target regclass, dictionary regclass) RETURNS void
  LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = target AND repmodel <> 's') THEN
    RAISE feature_not_supported USING
      MESSAGE = format('table %s is replicated by Citus', target),
      DETAIL = 'The trigger would fire on each replica, and they could come to differ.',
      HINT = 'Use a distributed table with citus.shard_replication_factor = 1.';
  END IF;
  -- The extension's own dictionaries would be empty on the workers, with no error.
  IF EXISTS (SELECT FROM wordfilter.workers()) AND NOT EXISTS (
    SELECT FROM pg_publication_rel JOIN pg_publication AS p ON p.oid = prpubid
    WHERE pubname = 'wordfilter_dictionaries' AND prrelid = dictionary
  ) THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('the workers have no copy of dictionary %s', dictionary),
      HINT = 'Run CALL wordfilter.distribute_dictionaries() first.';
  END IF;
END
$$;
COMMENT ON FUNCTION wordfilter.check_distributed_target IS 'internal: checks that a Citus table can have our triggers';

-- It has the definer's rights only to look up a name in a schema that the writer may not use.
CREATE OR REPLACE FUNCTION wordfilter.links_beside(articles regclass, key text[], links regclass, link_key text[])
  RETURNS regclass LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  shard record;
  of_articles record;
  of_links record;
BEGIN
  SELECT * INTO shard FROM pg_dist_shard
  WHERE shardid = substring(articles::text FROM '_(\d{1,18})"?$')::bigint
    AND to_regclass(shard_name(logicalrelid, shardid, false)) = articles;
  SELECT * INTO of_articles FROM pg_dist_partition WHERE logicalrelid = coalesce(shard.logicalrelid, articles);
  SELECT * INTO of_links FROM pg_dist_partition WHERE logicalrelid = links;
  -- A Citus table that is in no co-location group stays on the coordinator, beside the ordinary tables.
  IF NOT FOUND AND coalesce(of_articles.colocationid, 0) = 0 THEN
    RETURN links;
  END IF;

  IF of_links.colocationid IS DISTINCT FROM of_articles.colocationid OR of_articles.partkey IS NOT NULL AND (
    column_to_column_name(of_articles.logicalrelid, of_articles.partkey), column_to_column_name(links, of_links.partkey)
  ) NOT IN (SELECT * FROM unnest(key, link_key)) THEN
    RAISE invalid_table_definition USING
      MESSAGE = format('table %s is not distributed along with %s', links, coalesce(shard.logicalrelid, articles)),
      HINT = 'Distribute both by a column of the article''s key, and co-locate them.';
  END IF;
  IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = links AND attnum > 0 AND NOT attisdropped
               AND attname <> ALL (link_key) AND pg_get_serial_sequence(links::text, attname) IS NOT NULL) THEN
    RAISE invalid_table_definition USING
      MESSAGE = format('table %s has a serial or identity column', links),
      DETAIL = 'Links are written straight to the shards, which have no sequences.',
      HINT = 'Drop the column: the article and the person identify a link.';
  END IF;

  IF shard.shardid IS NULL THEN
    RETURN links;
  END IF;
  RETURN (SELECT shard_name(logicalrelid, shardid, false)::regclass FROM pg_dist_shard
          WHERE logicalrelid = links AND shardminvalue IS NOT DISTINCT FROM shard.shardminvalue);
END
$$;
COMMENT ON FUNCTION wordfilter.links_beside IS 'internal: the shard of links that belongs to a shard of articles';

CREATE OR REPLACE FUNCTION wordfilter.call_on_shards(routine text, target regclass, arguments text) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  shard record;
  shards integer := 0;
BEGIN
  PERFORM wordfilter.wait_for_workers();
  FOR shard IN
    SELECT * FROM run_command_on_shards(
      target, format('CALL wordfilter.%I(%%L%s)', routine, replace(arguments, '%', '%%')))
  LOOP
    IF NOT shard.success THEN
      RAISE external_routine_exception USING
        MESSAGE = format('could not %s shard %s of table %s', routine, shard.shardid, target), DETAIL = shard.result;
    END IF;
    shards := shards + 1;
  END LOOP;
  RAISE NOTICE 'shards of % done: %', target, shards;
END
$$;
COMMENT ON FUNCTION wordfilter.call_on_shards IS 'internal: runs retag or recensor on all shards of a Citus table at once';
-- Citus: only rows reach the workers by themselves. Before any other change to a dictionary commits, they lose
-- the rights that it takes away, and stop using a copy that it outdates. The publication's comment holds what
-- they were last told.

CREATE OR REPLACE FUNCTION wordfilter.copy_states() RETURNS jsonb
  LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (
    SELECT coalesce(jsonb_object_agg(copy ->> 'name', jsonb_build_object(
      'version', sha256(convert_to((copy - '{readers,columns,create}'::text[])::text, 'UTF8')),
      'readers', copy -> 'readers', 'columns', copy -> 'columns')), '{}')
    FROM jsonb_array_elements(wordfilter.describe_copies()) AS copy);
END
$$;
COMMENT ON FUNCTION wordfilter.copy_states IS 'internal: the version, readers and columns of each dictionary';

-- The states are those of copy_states. It waits only briefly for a reader, since the coordinator's transaction may be one.
CREATE OR REPLACE FUNCTION wordfilter.restrict_copy(name text, former jsonb, state jsonb) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  copy regclass := to_regclass(name);
  is_outdated boolean := state -> 'version' IS DISTINCT FROM former -> 'version'
    OR NOT state -> 'columns' @> (former -> 'columns');
  added text := (SELECT string_agg('ADD ' || definition, ', ') FROM jsonb_array_elements_text(state -> 'columns') AS definition
                 WHERE NOT former -> 'columns' ? definition);
BEGIN
  IF starts_with(obj_description(copy, 'pg_class'), wordfilter.copy_comment('')) THEN
    PERFORM set_config('citus.enable_ddl_propagation', 'off', true);
    -- Matching does not read a new column, but replication stops without it.
    IF added IS NOT NULL AND NOT is_outdated THEN
      BEGIN
        SET LOCAL lock_timeout = '2s';
        EXECUTE format('ALTER TABLE %s %s', copy, added);
      EXCEPTION WHEN OTHERS THEN
        is_outdated := true;
      END;
    END IF;
    IF is_outdated THEN
      EXECUTE format('COMMENT ON TABLE %s IS %L', copy, wordfilter.copy_comment('outdated'));
    END IF;
    PERFORM wordfilter.set_readers(copy, (
      SELECT jsonb_agg(reader) FROM jsonb_array_elements(wordfilter.readers_of(copy)) AS reader
      WHERE state -> 'readers' @> jsonb_build_array(reader)));
  END IF;
END
$$;
COMMENT ON FUNCTION wordfilter.restrict_copy IS 'internal: takes rights on a worker''s copy away, or retires it';

-- It has the definer's rights, since whoever may change a dictionary must be able to commit.
CREATE OR REPLACE FUNCTION wordfilter.restrict_copies() RETURNS void
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  told jsonb := (SELECT obj_description(oid, 'pg_publication') FROM pg_publication
                 WHERE pubname = 'wordfilter_dictionaries');
  states jsonb := wordfilter.copy_states();
BEGIN
  IF states IS DISTINCT FROM told AND citus_is_coordinator() THEN
    PERFORM wordfilter.run_on_worker(
      host, port, format('SELECT wordfilter.restrict_copy(%L, %L, %L)', name, state, states -> name))
    FROM jsonb_each(told) AS former(name, state), wordfilter.workers()
    WHERE states -> name IS DISTINCT FROM state;
    EXECUTE format('COMMENT ON PUBLICATION wordfilter_dictionaries IS %L', states);
  END IF;
END
$$;
COMMENT ON FUNCTION wordfilter.restrict_copies IS 'internal: tells the Citus workers what a transaction took from them';
CREATE TABLE wordfilter.retag_progress (
    trigger_id oid,
    arguments bigint,          -- a hash of the call's
    last_key text[] NOT NULL,  -- empty once this trigger's rule is done, while the table's others are not
    PRIMARY KEY (trigger_id, arguments)
);
COMMENT ON TABLE wordfilter.retag_progress IS 'internal: how far each unfinished retag or recensor has come';
-- src/pg/ddl/event_triggers.cpp follows DDL. These come last, so that they do not fire for the script itself.

CREATE EVENT TRIGGER wordfilter_command_start ON ddl_command_start EXECUTE FUNCTION wordfilter.on_ddl();
ALTER EVENT TRIGGER wordfilter_command_start ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER wordfilter_command_start IS 'removes what would outlive a dropped object';

CREATE EVENT TRIGGER wordfilter_command_end ON ddl_command_end EXECUTE FUNCTION wordfilter.on_ddl();
ALTER EVENT TRIGGER wordfilter_command_end ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER wordfilter_command_end IS 'keeps dictionaries and triggers in step with their tables';

CREATE EVENT TRIGGER wordfilter_drop ON sql_drop EXECUTE FUNCTION wordfilter.on_ddl();
ALTER EVENT TRIGGER wordfilter_drop ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER wordfilter_drop IS 'tidies up after dropped dictionaries and triggers';

DROP FUNCTION wordfilter.prepare_to_register, wordfilter.prepare_to_unregister, wordfilter.new_table_name,
  wordfilter.set_tracking, wordfilter.store_settings, wordfilter.forget, wordfilter.forget_dropped,
  wordfilter.follow_ddl, wordfilter.follow_column_renames, wordfilter.check_trigger_author,
  wordfilter.forget_retag_progress, wordfilter.dictionary_status, wordfilter.column_list, wordfilter.find_keys,
  wordfilter.retag_shards;

DO $$
BEGIN
  IF (SELECT relreplident = 'd' FROM pg_catalog.pg_class WHERE oid = 'wordfilter.names'::pg_catalog.regclass::pg_catalog.oid) THEN
    ALTER TABLE wordfilter.names REPLICA IDENTITY FULL;
  END IF;
END
$$;
ALTER TABLE wordfilter.change_log ENABLE ROW LEVEL SECURITY;
COMMENT ON TABLE wordfilter.profanity IS 'additions and exceptions to the built-in lists';

-- A GRANT in this script records all of a table's privileges as the extension's own, which pg_dump leaves out.
-- So the users' changes are set aside while it runs.
CREATE OR REPLACE FUNCTION wordfilter.grant_to_database_owner(target regclass, privileges text) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  changed aclitem[] := (SELECT relacl FROM pg_class WHERE oid = target::oid);
BEGIN
  UPDATE pg_class SET relacl = (
    SELECT initprivs FROM pg_init_privs WHERE (classoid, objoid, objsubid) = ('pg_class'::regclass::oid, target::oid, 0))
  WHERE oid = target::oid;
  EXECUTE format('GRANT %s ON %s TO pg_database_owner', privileges, target);
  UPDATE pg_class SET relacl = changed || ARRAY(
    SELECT item FROM unnest(relacl) AS item
    WHERE starts_with(item::text, 'pg_database_owner=')
      AND NOT EXISTS (SELECT FROM unnest(changed) AS own WHERE starts_with(own::text, 'pg_database_owner=')))
  WHERE oid = target::oid AND changed IS NOT NULL;
END
$$;
SELECT wordfilter.grant_to_database_owner('wordfilter.names', 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE'),
       wordfilter.grant_to_database_owner('wordfilter.profanity', 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE'),
       wordfilter.grant_to_database_owner('wordfilter.profanity_id_seq', 'UPDATE');
DROP FUNCTION wordfilter.grant_to_database_owner;

-- Only leaving the extension takes a table off the list of those whose rows are dumped.
ALTER EXTENSION wordfilter DROP TABLE wordfilter.changed_settings;
ALTER EXTENSION wordfilter ADD TABLE wordfilter.changed_settings;
COMMENT ON TABLE wordfilter.changed_settings IS 'internal: takes the settings in a dump of version 0.1.0';

CREATE OR REPLACE FUNCTION wordfilter.adopt_stored_objects() RETURNS void
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_adopt_stored_objects';
SELECT wordfilter.adopt_stored_objects();
DROP FUNCTION wordfilter.adopt_stored_objects;

-- On a Citus coordinator, later changes are compared with the dictionaries as they are now.
SELECT wordfilter.restrict_copies() FROM pg_catalog.pg_publication, pg_catalog.pg_extension
WHERE pubname = 'wordfilter_dictionaries' AND extname = 'citus';
