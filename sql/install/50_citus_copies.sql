-- Citus: a dictionary is an ordinary table on the coordinator, and each worker keeps a copy of it.
-- This file creates the copies; the next one replicates their rows. See docs/scale-out.md.

-- The columns that logical replication finds a row by, as SQL.
CREATE FUNCTION wordfilter.replica_key(dictionary regclass) RETURNS text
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
CREATE FUNCTION wordfilter.readers_of(dictionary regclass) RETURNS jsonb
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
CREATE FUNCTION wordfilter.set_readers(copy regclass, readers jsonb) RETURNS void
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
CREATE FUNCTION wordfilter.describe_copies() RETURNS jsonb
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

-- A copy's comment distinguishes it from a user's table, and changes with the dictionary's definition.
CREATE FUNCTION wordfilter.copy_comment(definition text) RETURNS text
  LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
  AS $$ SELECT 'copy of a wordfilter dictionary on the coordinator; ' || definition $$;
COMMENT ON FUNCTION wordfilter.copy_comment IS 'internal: the comment that marks a copy of a dictionary';

-- The extension's own tables are on every node, and cannot be dropped.
CREATE FUNCTION wordfilter.discard_copy(copy regclass) RETURNS void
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
CREATE FUNCTION wordfilter.prepare_copies(copies jsonb) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  expected record;
  copy regclass;
  current_comment text;
  has_rows boolean;
BEGIN
  PERFORM set_config('citus.enable_ddl_propagation', 'off', true);
  FOR expected IN SELECT * FROM jsonb_to_recordset(copies) AS (name text, "create" text, protect text, readers jsonb) LOOP
    copy := to_regclass(expected.name);
    current_comment := coalesce(obj_description(copy, 'pg_class'), '');
    IF copy IS NOT NULL AND NOT starts_with(current_comment, wordfilter.copy_comment('')) THEN
      EXECUTE format('SELECT EXISTS (SELECT FROM %s)', copy) INTO has_rows;
      IF has_rows THEN
        RAISE duplicate_table USING MESSAGE = format('cannot create a copy in table %s, because it already has rows', copy);
      END IF;
    END IF;

    IF current_comment <> wordfilter.copy_comment(expected.create)
       OR NOT EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = copy) THEN
      PERFORM wordfilter.discard_copy(copy) WHERE copy IS NOT NULL;
      IF to_regclass(expected.name) IS NULL THEN
        EXECUTE expected.create;
      END IF;
      EXECUTE format('COMMENT ON TABLE %s IS %L', expected.name, wordfilter.copy_comment(expected.create));
    END IF;

    EXECUTE expected.protect;
    PERFORM wordfilter.set_readers(expected.name::regclass, expected.readers);
  END LOOP;
END
$$;
COMMENT ON FUNCTION wordfilter.prepare_copies IS 'internal: makes a worker''s tables for the dictionaries';

CREATE FUNCTION wordfilter.finish_copies(copies jsonb) RETURNS void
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
