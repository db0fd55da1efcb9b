-- Matching functions. They are not STRICT, so that a NULL option is an error and can never erase a text.
--
-- The costs are those of a message (100) and of an article (300). From about 70, a call costs more than
-- passing its row from a parallel worker, so the planner uses workers also where nothing is aggregated.

CREATE FUNCTION wordfilter.planner_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'wordfilter_planner_support' LANGUAGE c STRICT;
COMMENT ON FUNCTION wordfilter.planner_support(internal) IS 'internal: keeps a plan serial if a dictionary''s policies are not parallel safe';

CREATE FUNCTION censor(
    body text, dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1, keep int = 0,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS text
AS 'MODULE_PATHNAME', 'wordfilter_censor' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION censor(text, regclass, text, int, int, text, anycompatible, text[], text[]) IS
    'the text with each match masked';

CREATE FUNCTION censor(
    body jsonb, dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1, keep int = 0,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS jsonb
AS 'MODULE_PATHNAME', 'wordfilter_censor_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION censor(jsonb, regclass, text, int, int, text, anycompatible, text[], text[], text[]) IS
    'the text with each match masked, for jsonb';

CREATE FUNCTION censor(
    body text[], dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1, keep int = 0,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS text[]
AS 'MODULE_PATHNAME', 'wordfilter_censor_array' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION censor(text[], regclass, text, int, int, text, anycompatible, text[], text[]) IS
    'the text with each match masked, for an array';

CREATE FUNCTION censor_words(body text, words text[], mask text = '*', format text = 'text')
RETURNS text
AS 'MODULE_PATHNAME', 'wordfilter_censor_words' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION censor_words(text, text[], text, text) IS 'the text with the given words masked, disguised or not';

CREATE FUNCTION has_profanity(
    body text, dictionary regclass = 'wordfilter.profanity', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_profanity' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_profanity(text, regclass, int, text, anycompatible, text[], text[]) IS
    'whether censor would mask anything in the text';

CREATE FUNCTION has_profanity(
    body jsonb, dictionary regclass = 'wordfilter.profanity', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_profanity_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_profanity(jsonb, regclass, int, text, anycompatible, text[], text[], text[]) IS
    'whether censor would mask anything in the text, for jsonb';

CREATE FUNCTION has_profanity(
    body text[], dictionary regclass = 'wordfilter.profanity', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_profanity_array' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_profanity(text[], regclass, int, text, anycompatible, text[], text[]) IS
    'whether censor would mask anything in the text, for an array';

CREATE FUNCTION profanity_report(
    body text, dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS jsonb
AS 'MODULE_PATHNAME', 'wordfilter_profanity_report' LANGUAGE c STABLE PARALLEL SAFE COST 200
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION profanity_report(text, regclass, text, int, text, anycompatible, text[], text[]) IS
    'the matches and the censored text, in the shape of the ApiLayer Bad Words API';

CREATE FUNCTION profanity_report(
    body jsonb, dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS jsonb
AS 'MODULE_PATHNAME', 'wordfilter_profanity_report_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 200
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION profanity_report(jsonb, regclass, text, int, text, anycompatible, text[], text[], text[]) IS
    'the matches and the censored text, in the shape of the ApiLayer Bad Words API, for jsonb';

CREATE FUNCTION profanity_report(
    body text[], dictionary regclass = 'wordfilter.profanity', mask text = '*', min_severity int = 1,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS jsonb
AS 'MODULE_PATHNAME', 'wordfilter_profanity_report_array' LANGUAGE c STABLE PARALLEL SAFE COST 200
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION profanity_report(text[], regclass, text, int, text, anycompatible, text[], text[]) IS
    'the matches and the censored text, in the shape of the ApiLayer Bad Words API, for an array';

CREATE FUNCTION find_names(
    body text, dictionary regclass = 'wordfilter.names',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS TABLE (person_id bigint, name text, start int, length int, matched text)
AS 'MODULE_PATHNAME', 'wordfilter_find_names' LANGUAGE c STABLE PARALLEL SAFE COST 300 ROWS 2
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_names(text, regclass, text, anycompatible, text[], text[]) IS
    'each name in the text, with its ID and position';

CREATE FUNCTION find_name_ids(
    body text, dictionary regclass = 'wordfilter.names',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS bigint[]
AS 'MODULE_PATHNAME', 'wordfilter_find_name_ids' LANGUAGE c STABLE PARALLEL SAFE COST 300
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_name_ids(text, regclass, text, anycompatible, text[], text[]) IS
    'the IDs of the names in the text, distinct and ascending';

CREATE FUNCTION find_name_ids(
    body jsonb, dictionary regclass = 'wordfilter.names',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS bigint[]
AS 'MODULE_PATHNAME', 'wordfilter_find_name_ids_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 300
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_name_ids(jsonb, regclass, text, anycompatible, text[], text[], text[]) IS
    'the IDs of the names in the text, distinct and ascending, for jsonb';

CREATE FUNCTION find_name_ids(
    body text[], dictionary regclass = 'wordfilter.names',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS bigint[]
AS 'MODULE_PATHNAME', 'wordfilter_find_name_ids_array' LANGUAGE c STABLE PARALLEL SAFE COST 300
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_name_ids(text[], regclass, text, anycompatible, text[], text[]) IS
    'the IDs of the names in the text, distinct and ascending, for an array';

CREATE FUNCTION find_terms(
    body text, dictionary regclass, overlapping boolean = false,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS TABLE (key text, term text, start int, length int, matched text, severity int, category text)
AS 'MODULE_PATHNAME', 'wordfilter_find_terms' LANGUAGE c STABLE PARALLEL SAFE COST 300 ROWS 2
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION find_terms(text, regclass, boolean, text, anycompatible, text[], text[]) IS
    'each term in the text, with its key and position';

CREATE FUNCTION has_terms(
    body text, dictionary regclass,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_terms' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_terms(text, regclass, text, anycompatible, text[], text[]) IS
    'whether the text has a term of the dictionary';

CREATE FUNCTION has_terms(
    body jsonb, dictionary regclass,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_terms_jsonb' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_terms(jsonb, regclass, text, anycompatible, text[], text[], text[]) IS
    'whether the text has a term of the dictionary, for jsonb';

CREATE FUNCTION has_terms(
    body text[], dictionary regclass,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_has_terms_array' LANGUAGE c STABLE PARALLEL SAFE COST 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION has_terms(text[], regclass, text, anycompatible, text[], text[]) IS
    'whether the text has a term of the dictionary, for an array';

CREATE FUNCTION replace_terms(
    body text, dictionary regclass, template text, first_only boolean = false,
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS text
AS 'MODULE_PATHNAME', 'wordfilter_replace_terms' LANGUAGE c STABLE PARALLEL SAFE COST 300
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION replace_terms(text, regclass, text, boolean, text, anycompatible, text[], text[]) IS
    'the text with each match replaced by a template, to link, highlight or pseudonymise it';

CREATE FUNCTION suggest_terms(prefix text, dictionary regclass, max_results int = 10, scope anycompatible = NULL::text)
RETURNS TABLE (key text, term text)
AS 'MODULE_PATHNAME', 'wordfilter_suggest_terms' LANGUAGE c STABLE PARALLEL SAFE COST 200 ROWS 10
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION suggest_terms(text, regclass, int, anycompatible) IS
    'the terms that start with the prefix, in folded order';

CREATE FUNCTION wordfilter.explain(
    body text, dictionary regclass = 'wordfilter.profanity',
    format text = 'text', scope anycompatible = NULL::text, languages text[] = '{en}', categories text[] = NULL)
RETURNS TABLE (
    key text, term text, start int, length int, matched text, severity int, builtin boolean,
    foldings text[], kept boolean, reason text)
AS 'MODULE_PATHNAME', 'wordfilter_explain' LANGUAGE c STABLE PARALLEL SAFE COST 500 ROWS 5
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION wordfilter.explain(text, regclass, text, anycompatible, text[], text[]) IS
    'each candidate in the text, kept or dropped, with the foldings applied and the reason';

CREATE FUNCTION wordfilter.lint(dictionary regclass)
RETURNS TABLE (key text, term text, problem text)
AS 'MODULE_PATHNAME', 'wordfilter_lint' LANGUAGE c STABLE PARALLEL SAFE COST 10000 ROWS 100
SUPPORT wordfilter.planner_support;
COMMENT ON FUNCTION wordfilter.lint(regclass) IS
    'entries that can never match, repeats, and entries that fold to the same spelling';
