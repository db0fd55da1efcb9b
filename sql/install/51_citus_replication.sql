-- Citus: replicates the dictionaries' rows to the workers' copies through one publication.

CREATE FUNCTION wordfilter.workers() RETURNS TABLE (host text, port integer, slot text)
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
CREATE FUNCTION wordfilter.run_on_worker(host text, port integer, command text) RETURNS text
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  response record;
BEGIN
  SELECT * INTO response FROM master_run_on_worker(ARRAY[host], ARRAY[port], ARRAY[command], false);
  IF NOT response.success THEN
    RAISE external_routine_exception USING
      MESSAGE = format('a command failed on worker %s:%s', host, port), DETAIL = response.result;
  END IF;
  RETURN response.result;
END
$$;
COMMENT ON FUNCTION wordfilter.run_on_worker IS 'internal: runs a command on a Citus worker, or raises its error';

CREATE FUNCTION wordfilter.publish_dictionaries() RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  old_propagation text := current_setting('citus.enable_ddl_propagation', true);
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
      MESSAGE = unusable.problem, HINT = format('Repair %s, or unregister it.', unusable.dictionary);
  END LOOP;
  -- Creating a copy folds the constants of its generation expressions, as a superuser.
  FOR unusable IN
    SELECT dictionary, pg_describe_object(refclassid, refobjid, 0) AS object
    FROM wordfilter.dictionaries
    JOIN pg_attribute ON attrelid = dictionary AND attgenerated <> ''
    JOIN pg_attrdef AS expression ON (adrelid, adnum) = (attrelid, attnum)
    JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = expression.oid AND refclassid <> 'pg_class'::regclass
    WHERE EXISTS (SELECT FROM pg_shdepend AS owner JOIN pg_authid ON pg_authid.oid = owner.refobjid
                  WHERE owner.dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
                    AND (owner.classid, owner.objid) = (pg_depend.refclassid, pg_depend.refobjid)
                    AND owner.deptype = 'o' AND NOT rolsuper)
  LOOP
    RAISE insufficient_privilege USING
      MESSAGE = format('a generated column of dictionary %s uses %s', unusable.dictionary, unusable.object),
      DETAIL = 'Its owner could run code as a superuser on the workers.', HINT = 'Change its owner to a superuser.';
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
  PERFORM set_config('citus.enable_ddl_propagation', old_propagation, true);
END
$$;
COMMENT ON FUNCTION wordfilter.publish_dictionaries IS 'internal: puts every dictionary in one publication';

-- The worker that reads the slot may still be running, and reconnects soon after it is terminated.
CREATE FUNCTION wordfilter.drop_slot(slot text) RETURNS void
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

CREATE FUNCTION wordfilter.coordinator_connection() RETURNS text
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

CREATE FUNCTION wordfilter.subscribe_workers(copies jsonb, connection text, rebuild boolean) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  worker record;
  subscribed_slot text;
  is_subscribed boolean;
  commands text[];
  command text;
BEGIN
  -- The slot of a removed worker would retain WAL indefinitely.
  PERFORM wordfilter.drop_slot(slot_name) FROM pg_replication_slots
  WHERE slot_name ~ format('^wordfilter_%s_\d+$', datoid) AND database = current_database()
    AND slot_name NOT IN (SELECT slot FROM wordfilter.workers());

  FOR worker IN SELECT * FROM wordfilter.workers() LOOP
    subscribed_slot := wordfilter.run_on_worker(worker.host, worker.port, $query$
      SELECT max(coalesce(subslotname, 'none')) FROM pg_subscription JOIN pg_database AS d ON d.oid = subdbid
      WHERE subname = 'wordfilter_dictionaries' AND datname = current_database() $query$);
    is_subscribed := NOT rebuild AND subscribed_slot = worker.slot
      AND EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = worker.slot AND wal_status <> 'lost');

    commands := '{}';
    IF NOT is_subscribed THEN
      PERFORM wordfilter.drop_slot(worker.slot);
      IF subscribed_slot <> '' THEN
        commands := ARRAY['ALTER SUBSCRIPTION wordfilter_dictionaries DISABLE',
                          'ALTER SUBSCRIPTION wordfilter_dictionaries SET (slot_name = NONE)',
                          'DROP SUBSCRIPTION wordfilter_dictionaries'];
      END IF;
    END IF;
    commands := commands || format('SELECT wordfilter.prepare_copies(%L)', copies);
    IF NOT is_subscribed THEN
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

CREATE FUNCTION wordfilter.wait_for_workers(timeout interval = '5 minutes') RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- An asynchronous commit may not have been written yet.
  target pg_lsn := CASE current_setting('synchronous_commit')
    WHEN 'off' THEN pg_current_wal_insert_lsn() ELSE pg_current_wal_lsn() END;
  deadline timestamptz := clock_timestamp() + timeout;
  poll_interval float8 := 0.002;
  worker record;
  applied pg_lsn;
BEGIN
  FOR worker IN SELECT * FROM wordfilter.workers() LOOP
    LOOP
      SELECT confirmed_flush_lsn INTO applied FROM pg_replication_slots WHERE slot_name = worker.slot;
      IF NOT FOUND THEN
        RAISE object_not_in_prerequisite_state USING
          MESSAGE = format('worker %s:%s is not subscribed to the dictionaries', worker.host, worker.port),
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
      PERFORM pg_sleep(poll_interval);
      poll_interval := least(poll_interval * 2, 0.2);
    END LOOP;
  END LOOP;
END
$$;
COMMENT ON FUNCTION wordfilter.wait_for_workers IS 'waits until the Citus workers have all committed changes to dictionaries';

-- A procedure that commits cannot set its search_path, so this one only calls functions that do.
CREATE PROCEDURE wordfilter.distribute_dictionaries(connection text = NULL, rebuild boolean = false)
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
