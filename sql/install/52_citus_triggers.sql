-- Citus: what auto_tag, auto_censor and retag need on a distributed table. Its triggers fire on the shards.

CREATE FUNCTION wordfilter.check_distributed_target(target regclass, dictionary regclass) RETURNS void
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
CREATE FUNCTION wordfilter.links_beside(articles regclass, key text[], links regclass, link_key text[])
  RETURNS regclass LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  shard record;
  article_distribution record;
  link_distribution record;
BEGIN
  SELECT * INTO shard FROM pg_dist_shard
  WHERE shardid = substring(articles::text FROM '_(\d{1,18})"?$')::bigint
    AND to_regclass(shard_name(logicalrelid, shardid, false)) = articles;
  SELECT * INTO article_distribution FROM pg_dist_partition WHERE logicalrelid = coalesce(shard.logicalrelid, articles);
  SELECT * INTO link_distribution FROM pg_dist_partition WHERE logicalrelid = links;
  -- A Citus table that is in no co-location group stays on the coordinator, beside the ordinary tables.
  IF NOT FOUND AND coalesce(article_distribution.colocationid, 0) = 0 THEN
    RETURN links;
  END IF;

  IF link_distribution.colocationid IS DISTINCT FROM article_distribution.colocationid
     OR article_distribution.partkey IS NOT NULL AND (
    column_to_column_name(article_distribution.logicalrelid, article_distribution.partkey),
    column_to_column_name(links, link_distribution.partkey)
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

CREATE FUNCTION wordfilter.call_on_shards(routine text, target regclass, arguments text) RETURNS void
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
