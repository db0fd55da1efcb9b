-- 800,000 names of 100 tenants. Each article is 20 sentences of news, with five of its tenant's names and five
-- of others'. Each statement has a transaction of its own. Only pgbench's make a round trip to a client.
ALTER TABLE people ADD PRIMARY KEY (id), ADD tenant int GENERATED ALWAYS AS (id % 100) STORED;
SELECT wordfilter.register('people', 'name');
CREATE TABLE drafts (id int PRIMARY KEY, body text);
ALTER TABLE drafts ALTER body SET STORAGE PLAIN;
INSERT INTO drafts
  SELECT sentences.id / 20, string_agg(concat_ws(' ', body, name), ' ' ORDER BY sentences.id) AS body
  FROM sentences LEFT JOIN people ON people.id = CASE sentences.id % 4 WHEN 0 THEN sentences.id * 400 + 7
                                                                       WHEN 2 THEN sentences.id * 400 + 8 END
  GROUP BY sentences.id / 20;
CREATE TABLE articles (id serial PRIMARY KEY, body text);
ALTER TABLE articles ALTER body SET STORAGE EXTERNAL;
CREATE TABLE links (article_id int, person_id int, PRIMARY KEY (article_id, person_id));
SELECT wordfilter.auto_tag('articles', 'body', 'links', 'people');

CREATE FUNCTION current_tenant() RETURNS int LANGUAGE plpgsql STABLE
  AS $$BEGIN RETURN current_setting('app.tenant')::int; END$$;
CREATE ROLE no_policy BYPASSRLS;
CREATE ROLE by_setting;
CREATE ROLE by_function;
CREATE ROLE by_membership;
CREATE TABLE members (member name, tenant int, PRIMARY KEY (member, tenant));
INSERT INTO members VALUES ('by_membership', 7);
ALTER TABLE people ENABLE ROW LEVEL SECURITY;
CREATE POLICY setting ON people TO by_setting USING (tenant = current_setting('app.tenant')::int);
CREATE POLICY function ON people TO by_function USING (tenant = current_tenant());
CREATE POLICY membership ON people TO by_membership
  USING (tenant IN (SELECT tenant FROM members WHERE member = current_user));
GRANT ALL ON people, members, drafts, articles, articles_id_seq, links TO PUBLIC;
VACUUM ANALYZE;
SELECT wordfilter.warm('people');
SET app.tenant = 7;

CREATE PROCEDURE measure_tagging() LANGUAGE plpgsql AS $$
DECLARE
  bodies text[] := ARRAY(SELECT body FROM drafts, generate_series(1, 2) n ORDER BY n);
  article text;
  start timestamptz := clock_timestamp();
BEGIN
  FOREACH article IN ARRAY bodies LOOP
    PERFORM find_name_ids(article, 'people');
    COMMIT;
  END LOOP;
  INSERT INTO figures VALUES ('call ' || current_user, ms_since(start) / cardinality(bodies));
  start := clock_timestamp();
  FOREACH article IN ARRAY bodies LOOP
    INSERT INTO articles (body) VALUES (article);
    COMMIT;
  END LOOP;
  INSERT INTO figures VALUES ('insert ' || current_user, ms_since(start) / cardinality(bodies));
  start := clock_timestamp();
  PERFORM find_name_ids(body, 'people') FROM unnest(bodies) body;
  INSERT INTO figures VALUES ('scan ' || current_user, ms_since(start) / cardinality(bodies));
END $$;

SELECT 'SET ROLE ' || role, 'CALL measure_tagging()'
FROM generate_series(1, 15) round, unnest('{no_policy,by_setting,by_function,by_membership}'::text[]) role
ORDER BY round \gexec
RESET ROLE;
