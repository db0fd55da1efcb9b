-- Dictionaries with the same columns, random edits to them, and a check against plain SQL.
CREATE TABLE keyed (id int, term text, tenant int, team int, padding text);
ALTER TABLE keyed ALTER padding SET STORAGE EXTERNAL;
CREATE TABLE keyless (LIKE keyed INCLUDING STORAGE);
CREATE TABLE scoped (LIKE keyed INCLUDING STORAGE);
CREATE TABLE scoped_unindexed (LIKE keyed INCLUDING STORAGE);
CREATE TABLE partitioned (LIKE keyed INCLUDING STORAGE) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF partitioned FOR VALUES FROM (0) TO (50);
CREATE TABLE high PARTITION OF partitioned DEFAULT;
CREATE INDEX ON keyed (id);
CREATE INDEX ON scoped (id);
CREATE INDEX ON partitioned (id);
SELECT wordfilter.register('keyed', 'term', 'id'), wordfilter.register('keyless', 'term'),
       wordfilter.register('partitioned', 'term', 'id'),
       wordfilter.register('scoped', 'term', 'id', scope_column => 'tenant'),
       wordfilter.register('scoped_unindexed', 'term', 'id', scope_column => 'tenant');
CREATE SEQUENCE reads;

-- These are large enough to be built by background workers.
INSERT INTO partitioned (padding) VALUES (repeat('x', 600000));
INSERT INTO scoped SELECT * FROM partitioned;
INSERT INTO scoped_unindexed SELECT * FROM partitioned;

-- The inputs of one policy can be analyzed, and those of the other cannot.
CREATE ROLE by_setting;
CREATE ROLE by_function;
CREATE FUNCTION get_team() RETURNS int LANGUAGE plpgsql STABLE AS $$BEGIN RETURN current_setting('app.team'); END$$;
SELECT format($$GRANT SELECT ON %1$s TO PUBLIC;
                ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY;
                CREATE POLICY by_setting ON %1$s TO by_setting USING (team = current_setting('app.team')::int);
                CREATE POLICY by_function ON %1$s TO by_function USING (team <> get_team())$$, dictionary)
FROM wordfilter.dictionaries WHERE dictionary::text NOT LIKE 'wordfilter.%' \gexec

CREATE FUNCTION pick_int(count int) RETURNS int RETURN floor(random() * count);
CREATE FUNCTION pick_tenant() RETURNS int RETURN nullif(pick_int(4), 0);
CREATE FUNCTION pick_dictionary() RETURNS regclass
  RETURN ('{keyed,keyed,partitioned,partitioned,keyless,scoped,scoped,scoped,scoped_unindexed}'::regclass[])[1 + pick_int(9)];

-- One statement, so both sides have one snapshot. For one spelling, a tenant's rows win over the shared ones.
CREATE FUNCTION format_comparison(dictionary regclass) RETURNS text RETURN format($$
  SELECT ARRAY(SELECT concat(key, ':', term) FROM find_terms(%1$L, %2$L, scope => %4$L::int) ORDER BY 1) AS matched,
         ARRAY(SELECT DISTINCT concat(%3$s, ':', term)
               FROM (SELECT id, term, rank() OVER (PARTITION BY term ORDER BY %5$s) FROM %2$s
                     WHERE term IS NOT NULL AND (%5$s IS NULL OR %5$s = %4$L::int)) in_scope
               WHERE rank = 1 ORDER BY 1) AS selected$$,
  (SELECT string_agg('w' || n, ', ') FROM generate_series(0, 29) n), dictionary,
  CASE dictionary WHEN 'keyless'::regclass THEN 'NULL' ELSE 'id' END,
  CASE WHEN dictionary::text LIKE 'scoped%' THEN pick_tenant() END,
  CASE WHEN dictionary::text LIKE 'scoped%' THEN 'tenant' ELSE 'NULL::int' END);

CREATE FUNCTION assert_equal(matched text[], selected text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  ASSERT matched = selected, format('matched %s, but selected %s', matched, selected);
  IF NOT pg_is_in_recovery() THEN
    PERFORM nextval('reads');
  END IF;
END $$;

CREATE FUNCTION check_matches(dictionary regclass = pick_dictionary()) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  result record;
BEGIN
  PERFORM set_config('role', ('{none,none,by_setting,by_function}'::text[])[1 + pick_int(4)], true),
          set_config('app.team', pick_int(3)::text, true);
  EXECUTE format_comparison(dictionary) INTO result;
  RESET ROLE;
  PERFORM assert_equal(result.matched, result.selected);
END $$;

-- Each writer has keys of its own, so any wait or deadlock among them is caused by the extension.
CREATE FUNCTION edit_dictionary(dictionary regclass, writer int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  choice int := pick_int(100);
BEGIN
  EXECUTE format(CASE
    WHEN choice < 35 THEN 'INSERT INTO %s VALUES ($1, $3, $5, pick_int(3))'
    WHEN choice < 47 THEN 'UPDATE %s SET term = $3 WHERE id = $1'
    WHEN choice < 55 THEN 'UPDATE %s SET tenant = $5 WHERE id = $1'
    WHEN choice < 59 THEN 'UPDATE %s SET team = pick_int(3) WHERE id = $1'
    WHEN choice < 70 THEN 'UPDATE %s SET id = $2 WHERE id = $1'
    WHEN choice < 96 THEN 'DELETE FROM %s WHERE id = $1'
    -- Enough rows for a compaction soon, or for a bulk load, of which only the last has a term.
    ELSE 'INSERT INTO %1$s SELECT $1, CASE n WHEN $4 THEN $3 END, $5, pick_int(3) FROM generate_series(1, $4) n;
          DELETE FROM %1$s WHERE id = $1 AND term IS NULL'
  END, dictionary)
  USING pick_int(10) * 10 + writer, pick_int(10) * 10 + writer, 'w' || pick_int(30), CASE choice WHEN 99 THEN 1100 ELSE 150 END,
        pick_tenant();
END $$;

CREATE FUNCTION run_edits(writer int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  dictionary regclass := pick_dictionary();
  old_cursor refcursor;
  result record;
BEGIN
  FOR step IN 0..pick_int(3) LOOP
    OPEN old_cursor FOR EXECUTE format_comparison(dictionary);
    BEGIN
      PERFORM edit_dictionary(dictionary, writer);
      IF pick_int(2) = 0 THEN
        PERFORM check_matches(dictionary);
      END IF;
      PERFORM 1 / pick_int(4);
    EXCEPTION WHEN division_by_zero THEN
      PERFORM check_matches(dictionary);
    END;
    IF pick_int(3) = 0 THEN
      FETCH old_cursor INTO result;
      PERFORM assert_equal(result.matched, result.selected);
    END IF;
    CLOSE old_cursor;
  END LOOP;
END $$;
