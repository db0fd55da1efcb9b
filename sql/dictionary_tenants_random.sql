-- Whatever a scope or a policy leaves out has no effect: each function gives what it gives for a table that has
-- only the remaining rows. The rows and texts are random, from so few words that they overlap in every way.
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
CREATE ROLE regress_app;
CREATE SCHEMA comparing;
GRANT USAGE ON SCHEMA comparing TO PUBLIC;
ALTER DEFAULT PRIVILEGES IN SCHEMA comparing GRANT SELECT ON TABLES TO PUBLIC;
SET search_path = comparing, public;
SELECT setseed(0.25);

CREATE FUNCTION pick_int(count int) RETURNS int RETURN floor(random() * count);
CREATE FUNCTION make_phrase(length int) RETURNS text
  RETURN (SELECT string_agg(('{Ann,Lee,Smith,Bob,frak,fraks,damn,ass,Ann,Lee,lee}'::text[])[1 + pick_int(11)], ' ')
          FROM generate_series(1, length));
CREATE FUNCTION is_hidden(team int) RETURNS boolean LANGUAGE plpgsql STABLE
  AS $$BEGIN RETURN team <> current_setting('app.team')::int; END$$;

CREATE TABLE everyones (id serial PRIMARY KEY, tenant int, team int, term text, allow boolean, severity int);
CREATE TABLE remaining (LIKE everyones INCLUDING INDEXES);
ALTER TABLE everyones ENABLE ROW LEVEL SECURITY;
CREATE POLICY team ON everyones USING (true);

CREATE FUNCTION add_rows(count int) RETURNS void BEGIN ATOMIC
  INSERT INTO everyones (tenant, team, term, allow, severity)
  SELECT nullif(pick_int(3), 0), pick_int(3), make_phrase(1 + pick_int(3)) || CASE pick_int(12) WHEN 0 THEN '*' ELSE '' END,
         pick_int(8) = 0, 1 + pick_int(3)
  FROM generate_series(1, count);
END;

CREATE FUNCTION get_results(dictionary regclass, scope int, body text) RETURNS text[] STABLE RETURN ARRAY[
  censor(body, dictionary, scope => scope),
  censor(body, dictionary, min_severity => 3, scope => scope),
  censor(replace(body, 'a', '4'), dictionary, scope => scope),
  censor(replace(body, ' ', ''), dictionary, format => 'identifier', scope => scope),
  has_terms(body, dictionary, scope => scope)::text,
  profanity_report(body, dictionary, scope => scope)::text,
  replace_terms(body, dictionary, '[{key}]', scope => scope),
  ARRAY(SELECT found FROM find_terms(body, dictionary, scope => scope) found ORDER BY 1)::text,
  ARRAY(SELECT found FROM find_terms(body, dictionary, true, scope => scope) found ORDER BY 1)::text,
  ARRAY(SELECT found FROM wordfilter.explain(body, dictionary, scope => scope) found ORDER BY 1)::text,
  ARRAY(SELECT term FROM suggest_terms(left(body, 2), dictionary, 1000, scope) ORDER BY 1)::text];

-- Returns how many texts had a match.
CREATE FUNCTION compare_results(mode text, key text, row_count int, policy text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  scope int := nullif(pick_int(3), 0);
  short_forms boolean := mode = 'words' AND pick_int(2) = 0;
  builtin boolean := mode = 'profanity';
  difference record;
  matched int;
BEGIN
  TRUNCATE everyones, remaining;
  EXECUTE format('ALTER POLICY team ON everyones USING (%s)', policy);
  PERFORM add_rows(row_count);
  PERFORM wordfilter.register(name, 'term', key, mode, include_builtin => builtin, scope_column => 'tenant',
                              short_forms => short_forms)
  FROM unnest('{everyones,remaining}'::regclass[]) name;
  -- Some rows are in the overlay.
  PERFORM wordfilter.warm('everyones');
  PERFORM add_rows(3);
  DELETE FROM everyones WHERE pick_int(row_count) < 3;
  PERFORM set_config('app.team', pick_int(3)::text, true);
  EXECUTE format('INSERT INTO remaining SELECT * FROM everyones WHERE (tenant IS NULL OR tenant = $1) AND %s', policy)
    USING scope;

  SET LOCAL ROLE regress_app;
  matched := 0;
  FOR difference IN
    WITH texts AS MATERIALIZED (SELECT make_phrase(1 + pick_int(8)) AS body FROM generate_series(1, 8))
    SELECT body, get_results('everyones', scope, body) AS actual, get_results('remaining', scope, body) AS expected FROM texts
  LOOP
    ASSERT difference.actual = difference.expected, (
      SELECT format('%s, %s: %s gives %s, not %s', mode, policy, difference.body, actual, expected)
      FROM unnest(difference.actual, difference.expected) pair (actual, expected) WHERE actual IS DISTINCT FROM expected LIMIT 1);
    matched := matched + (difference.actual[1] <> difference.body)::int;
  END LOOP;
  RESET ROLE;
  RETURN matched;
END $$;

CREATE VIEW trials AS
  SELECT * FROM unnest('{words,substring,profanity}'::text[]) mode, unnest('{6,20,40,150}'::int[]) row_count,
    unnest(ARRAY['true', 'team = current_setting(''app.team'')::int', 'NOT is_hidden(team)', 'id % 2 = 0']) policy;
SELECT mode, sum(compare_results(mode, 'id', row_count, policy)) > 50 FROM trials GROUP BY mode ORDER BY mode;
-- So many rows share a term that the first scan reaches its limit on assumptions.
SELECT compare_results('profanity', 'id', 8000, 'id % 200 = 0') > 0;
-- Without a key, the policies' query reads all rows.
ALTER TABLE everyones DROP CONSTRAINT everyones_pkey;
ALTER TABLE remaining DROP CONSTRAINT remaining_pkey;
SELECT mode, sum(compare_results(mode, NULL, row_count, policy)) > 50 FROM trials GROUP BY mode ORDER BY mode;

SET client_min_messages = warning;
DROP SCHEMA comparing CASCADE;
DROP ROLE regress_app;
