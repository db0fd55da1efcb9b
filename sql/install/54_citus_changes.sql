-- Citus: replication carries only rows. Before any other change to a dictionary commits, the workers revoke the
-- privileges that it revokes, and mark a copy that it outdates. The publication's comment holds the states last sent.

CREATE FUNCTION wordfilter.copy_states() RETURNS jsonb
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
CREATE FUNCTION wordfilter.restrict_copy(name text, former jsonb, state jsonb) RETURNS void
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
    -- This runs as a superuser, so it must not evaluate a generation expression or a user-defined type's constraints.
    is_outdated := is_outdated OR coalesce(added ~ '[.]|GENERATED ALWAYS AS', false);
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
CREATE FUNCTION wordfilter.restrict_copies() RETURNS void
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  sent_states jsonb := (SELECT obj_description(oid, 'pg_publication') FROM pg_publication
                 WHERE pubname = 'wordfilter_dictionaries');
  states jsonb := wordfilter.copy_states();
BEGIN
  IF states IS DISTINCT FROM sent_states AND citus_is_coordinator() THEN
    PERFORM wordfilter.run_on_worker(
      host, port, format('SELECT wordfilter.restrict_copy(%L, %L, %L)', name, state, states -> name))
    FROM jsonb_each(sent_states) AS former(name, state), wordfilter.workers()
    WHERE states -> name IS DISTINCT FROM state;
    EXECUTE format('COMMENT ON PUBLICATION wordfilter_dictionaries IS %L', states);
  END IF;
END
$$;
COMMENT ON FUNCTION wordfilter.restrict_copies IS 'internal: tells the Citus workers what a transaction took from them';
