-- Triggers that tag and censor rows as they are written. src/pg/catalog/trigger_config.h has their stored form.

CREATE FUNCTION wordfilter.auto_tag(
    articles regclass, columns text[], links regclass, dictionary regclass = 'wordfilter.names',
    article_column text = 'article_id', person_column text = 'person_id', key_column text = NULL,
    format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL, origin_column text = NULL, count_column text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_auto_tag' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.auto_tag(
    regclass, text[], regclass, regclass, text, text, text, text, text, text[], text[], text[], text, text) IS
    'keep a row in the links table for each article and each person that it names';

CREATE FUNCTION wordfilter.auto_tag(
    articles regclass, columns text, links regclass, dictionary regclass = 'wordfilter.names',
    article_column text = 'article_id', person_column text = 'person_id', key_column text = NULL,
    format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL, origin_column text = NULL, count_column text = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_auto_tag' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.auto_tag(
    regclass, text, regclass, regclass, text, text, text, text, text, text[], text[], text[], text, text) IS
    'auto_tag for one column, or for an array literal';

CREATE PROCEDURE wordfilter.retag(
    articles regclass, prune boolean = false, batch_size int = 10000, keys text[] = NULL, where_clause text = NULL)
AS 'MODULE_PATHNAME', 'wordfilter_retag' LANGUAGE c;
COMMENT ON PROCEDURE wordfilter.retag IS 'tag the stored articles, committing each batch';

CREATE PROCEDURE wordfilter.recensor(target regclass, batch_size int = 10000)
AS 'MODULE_PATHNAME', 'wordfilter_recensor' LANGUAGE c;
COMMENT ON PROCEDURE wordfilter.recensor IS 'apply the rules of auto_censor to the stored rows, committing each batch';

CREATE FUNCTION wordfilter.auto_censor(
    target regclass, columns text[], action text = 'mask', dictionary regclass = 'wordfilter.profanity',
    mask text = '*', min_severity int = 1, report_column text = NULL, keep_original boolean = false,
    format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_auto_censor' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.auto_censor(
    regclass, text[], text, regclass, text, int, text, boolean, text, text, text[], text[], text[]) IS
    'mask the columns, or reject or flag the row, before each write';

CREATE FUNCTION wordfilter.auto_censor(
    target regclass, columns text, action text = 'mask', dictionary regclass = 'wordfilter.profanity',
    mask text = '*', min_severity int = 1, report_column text = NULL, keep_original boolean = false,
    format text = 'text', scope_column text = NULL, languages text[] = '{en}', categories text[] = NULL,
    members text[] = NULL)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_auto_censor' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.auto_censor(
    regclass, text, text, regclass, text, int, text, boolean, text, text, text[], text[], text[]) IS
    'auto_censor for one column, or for an array literal';

CREATE FUNCTION wordfilter.drop_triggers(target regclass)
RETURNS void
AS 'MODULE_PATHNAME', 'wordfilter_drop_triggers' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.drop_triggers(regclass) IS 'remove what auto_tag and auto_censor put on the table';

CREATE FUNCTION wordfilter.tag_row() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_tag_row' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.tag_row() IS 'internal: the row trigger of auto_tag';

CREATE FUNCTION wordfilter.untag_table() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_untag_table' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.untag_table() IS 'internal: the TRUNCATE trigger of auto_tag';

CREATE FUNCTION wordfilter.write_links() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_write_links' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.write_links() IS 'internal: the statement trigger of auto_tag';

CREATE FUNCTION wordfilter.censor_row() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_censor_row' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.censor_row() IS 'internal: the trigger of auto_censor';

CREATE FUNCTION wordfilter.censor_row_first() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_censor_row_first' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.censor_row_first() IS 'internal: censors a row ahead of the table''s other triggers';

CREATE FUNCTION wordfilter.anchor() RETURNS trigger
AS 'MODULE_PATHNAME', 'wordfilter_anchor' LANGUAGE c;
COMMENT ON FUNCTION wordfilter.anchor() IS 'internal: does nothing; its trigger refers to the dictionary of auto_censor';

CREATE FUNCTION wordfilter.needs_recensoring(VARIADIC "any") RETURNS boolean
AS 'MODULE_PATHNAME', 'wordfilter_needs_recensoring' LANGUAGE c STABLE COST 1000;
COMMENT ON FUNCTION wordfilter.needs_recensoring IS 'internal: whether recensor would change a row';
