-- The state of the dictionaries.

CREATE FUNCTION wordfilter.warm(dictionary regclass) RETURNS void
  LANGUAGE c AS 'MODULE_PATHNAME', 'wordfilter_warm';
COMMENT ON FUNCTION wordfilter.warm IS 'builds the shared image of a dictionary now';

CREATE FUNCTION wordfilter.dictionary_state(
  dictionary regclass, OUT mode text, OUT term_columns text[], OUT key_column text, OUT case_sensitive boolean,
  OUT include_builtin boolean, OUT prefixes text[], OUT problem text, OUT scope_column text, OUT inflect text[],
  OUT short_forms boolean, OUT severity_column text, OUT category_column text, OUT allow_column text
) LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'wordfilter_dictionary_status';
COMMENT ON FUNCTION wordfilter.dictionary_state IS 'internal: a dictionary''s settings, if the caller may read it';

CREATE FUNCTION wordfilter.term_count(dictionary regclass) RETURNS bigint
  LANGUAGE c STABLE STRICT COST 10000 AS 'MODULE_PATHNAME', 'wordfilter_term_count';
COMMENT ON FUNCTION wordfilter.term_count IS 'internal: how many of a dictionary''s terms can match';

CREATE FUNCTION wordfilter.image_size(dictionary regclass) RETURNS bigint
  LANGUAGE c STABLE STRICT COST 10000 AS 'MODULE_PATHNAME', 'wordfilter_image_size';
COMMENT ON FUNCTION wordfilter.image_size IS 'internal: the bytes in a dictionary''s shared image';

-- Only a query that uses terms or image_bytes builds images.
CREATE VIEW wordfilter.dictionaries AS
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

