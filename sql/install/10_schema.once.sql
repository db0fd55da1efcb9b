-- Migration tools create the schema before the extension. It is adopted only if nobody else can have put
-- anything in it, since its functions run with the rights of whoever writes to a dictionary.
DO $$
DECLARE
  existing pg_catalog.pg_namespace;
BEGIN
  SELECT * INTO existing FROM pg_catalog.pg_namespace WHERE nspname = 'wordfilter';
  IF NOT FOUND THEN
    CREATE SCHEMA wordfilter;
  ELSIF NOT (SELECT rolsuper FROM pg_catalog.pg_roles WHERE oid = existing.nspowner) THEN
    RAISE duplicate_schema USING
      MESSAGE = 'schema "wordfilter" already exists and is not owned by a superuser',
      HINT = 'Drop or rename it, or give it to a superuser.';
  ELSIF EXISTS (
    SELECT FROM pg_catalog.pg_depend
    WHERE refclassid = 'pg_catalog.pg_namespace'::pg_catalog.regclass::pg_catalog.oid
      AND refobjid = existing.oid
      AND classid NOT IN ('pg_catalog.pg_extension'::pg_catalog.regclass::pg_catalog.oid,
                          'pg_catalog.pg_default_acl'::pg_catalog.regclass::pg_catalog.oid)
  ) THEN
    RAISE duplicate_schema USING
      MESSAGE = 'schema "wordfilter" already exists and is not empty',
      HINT = 'Move its objects to another schema, or rename it.';
  END IF;
END
$$;
GRANT USAGE ON SCHEMA wordfilter TO PUBLIC;
COMMENT ON SCHEMA wordfilter IS 'set-up functions and tables of the wordfilter extension';

