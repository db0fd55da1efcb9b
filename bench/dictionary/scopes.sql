-- 10,000 tenants with 20 words each, on top of the built-in list. Five words are the same for all, five are
-- drawn from the messages' own words, and ten are made up.
SELECT setseed(0.5);
CREATE TABLE vocabulary AS
  SELECT array_agg(DISTINCT word) AS words
  FROM messages, regexp_split_to_table(lower(body), '[^a-z]+') word WHERE length(word) BETWEEN 4 AND 15;
CREATE FUNCTION made_up(n int) RETURNS text
  RETURN translate(left(md5(n::text), 6 + n % 5), '0123456789', 'iouklmnrst');
CREATE TABLE words (id serial PRIMARY KEY, tenant int, term text);
INSERT INTO words (tenant, term)
  SELECT tenant, CASE WHEN n <= 5 THEN ('{trash,stupid,dumb,ugly,hate}'::text[])[n]
                      WHEN n <= 10 THEN words[1 + floor(random() * cardinality(words))]
                      ELSE made_up(tenant * 20 + n) END
  FROM (SELECT words || '{}' AS words FROM vocabulary OFFSET 0) unpacked,
       generate_series(1, 10000) tenant, generate_series(1, 20) n;
SELECT wordfilter.register('words', 'term', 'id', 'profanity', include_builtin => true, scope_column => 'tenant');
VACUUM ANALYZE;
CALL measure('build', $$SELECT wordfilter.warm('words')$$);
INSERT INTO figures SELECT 'image', image_bytes FROM wordfilter.dictionaries WHERE dictionary = 'words'::regclass;

\connect
CREATE FUNCTION private_bytes() RETURNS float8
  RETURN substring(pg_read_file('/proc/self/status', 0, 9999), 'RssAnon:\s*(\d+)')::float8 * 1024;
SELECT format('CALL measure(%L, %L)', what, format('SELECT count(censor(body%s)) FROM messages', arguments))
FROM generate_series(1, 7) round,
     (VALUES ('no tenants', ''), ('one tenant', $$, 'words', scope => 7$$),
             ('all tenants', $$, 'words', scope => id % 10000 + 1$$)) runs (what, arguments)
ORDER BY round \gexec
INSERT INTO figures VALUES ('memory', private_bytes());

-- Another connection changes tenant 1's words, and this one goes on serving the others for two builds' time.
SELECT dblink_connect('editor', format('host=%s dbname=%s user=%s', :'HOST', :'DBNAME', :'USER'));
CREATE PROCEDURE measure_bystander(what text, edit text) LANGUAGE plpgsql AS $$
DECLARE
  message text := (SELECT body FROM messages WHERE id = 2);
  stop timestamptz;
  called timestamptz;
  longest float8 := 0;
BEGIN
  PERFORM dblink_exec('editor', edit);
  stop := clock_timestamp() + 2 * best('build') * interval '1 ms';
  WHILE clock_timestamp() < stop LOOP
    called := clock_timestamp();
    PERFORM censor(message, 'words', scope => 2 + floor(random() * 9999)::int);
    longest := greatest(longest, ms_since(called));
    COMMIT;
    PERFORM pg_sleep(0.001);
  END LOOP;
  INSERT INTO figures VALUES (what, longest);
END $$;
SELECT format('CALL measure_bystander(%L, %L)', what,
              format('INSERT INTO words (tenant, term) SELECT 1, made_up(%s + n) FROM generate_series(1, %s) n',
                     round * 1000000, count))
FROM generate_series(1, 3) round, (VALUES ('edit', 1), ('load', 5000)) edits (what, count)
ORDER BY round, count \gexec

SELECT wordfilter.create_dictionary('small', include_builtin => true);
INSERT INTO small (term) SELECT made_up(n) FROM generate_series(1, 20) n;

SELECT format('| %s | %s |', measure, result) FROM (VALUES
  ('A dictionary of 20 words and the built-in list',
   (SELECT round(image_bytes / 1e3, 1) FROM wordfilter.dictionaries WHERE dictionary = 'small'::regclass) || ' kB'),
  ('Image of 10,000 tenants', round(best('image') / 1e6, 1) || ' MB'),
  ('Private memory of a connection that has served them all', round(best('memory') / 1e6, 1) || ' MB'),
  ('censor for one of them, against the built-in list alone', ratio('one tenant', 'no tenants')),
  ('censor for another on each row, against one', ratio('all tenants', 'one tenant')),
  ('Others'' longest call after a tenant''s edit, against a build', ratio('edit', 'build', 3)),
  ('The same after a tenant''s load of 5,000 words', ratio('load', 'build', 3))
) results (measure, result);
