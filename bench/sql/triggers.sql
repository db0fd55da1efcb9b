-- Writes under our triggers, beside writing their results under a trigger that does nothing.
-- The tables have PostgreSQL's default storage, a primary key each, and a foreign key from links to articles.

-- A statement that writes the rows of `source` to `target`, by COPY or by one INSERT each.
CREATE FUNCTION pg_temp.writing(method text, source text, target text, directory text, also text = '') RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    IF method = 'INSERT' THEN
        RETURN format('DO $do$ DECLARE r record; BEGIN FOR r IN TABLE %s LOOP INSERT INTO %s VALUES (r.id, r.body); %s END LOOP; END $do$',
            source, target, also);
    END IF;
    EXECUTE format('COPY (SELECT id, body FROM %s) TO %L', source, directory || '/' || source);
    RETURN format('COPY %s FROM %L; %s', target, directory || '/' || source, also);
END
$$;

CREATE TABLE censored (id int PRIMARY KEY, body text);
CREATE TABLE plain (LIKE censored INCLUDING ALL);
SELECT FROM wordfilter.auto_censor('censored', 'body');
CREATE TRIGGER empty BEFORE INSERT ON plain FOR EACH ROW EXECUTE FUNCTION empty_trigger();
CREATE TABLE raw_tweets AS SELECT * FROM tweets WHERE id <= 100000;
CREATE TABLE raw_comments AS SELECT * FROM comments WHERE id <= 100000;
CREATE TABLE clean_tweets AS SELECT id, censor(body) AS body FROM raw_tweets;
CREATE TABLE clean_comments AS SELECT id, censor(body) AS body FROM raw_comments;

SELECT format('CALL compare(%L, %L, %L, %L, %L, %L)', format('auto_censor, %s of %s', method, source),
    pg_temp.writing(method, 'raw_' || source, 'censored', :'sandbox'), 'an empty trigger',
    pg_temp.writing(method, 'clean_' || source, 'plain', :'sandbox'), '≤ 1.5', 'TRUNCATE censored, plain')
FROM unnest('{COPY,INSERT}'::text[]) AS method, unnest('{tweets,comments}'::text[]) AS source \gexec

CREATE TABLE tagged (id int PRIMARY KEY, body text);
CREATE TABLE tagged_links (article_id int REFERENCES tagged, person_id bigint, PRIMARY KEY (article_id, person_id));
CREATE TABLE untagged (LIKE tagged INCLUDING ALL);
CREATE TABLE untagged_links (article_id int REFERENCES untagged, person_id bigint, PRIMARY KEY (article_id, person_id));
SELECT FROM wordfilter.auto_tag('tagged', 'body', 'tagged_links', 'people_en');
CREATE TRIGGER empty AFTER INSERT ON untagged FOR EACH ROW EXECUTE FUNCTION empty_trigger();

CREATE TABLE news_articles (LIKE articles_en INCLUDING STORAGE, people bigint[]) WITH (toast_tuple_target = 8160);
CREATE TABLE planted_articles (LIKE news_articles INCLUDING STORAGE) WITH (toast_tuple_target = 8160);
CREATE TABLE headlines (LIKE news_articles);
INSERT INTO news_articles SELECT * FROM articles_en WHERE id <= 5000;
INSERT INTO planted_articles
SELECT a.id, body || (SELECT string_agg(', ' || name, '') FROM people_en WHERE id BETWEEN a.id * 100 AND a.id * 100 + 9)
FROM news_articles AS a;
INSERT INTO headlines SELECT row_number() OVER (), line FROM lines, generate_series(1, 20) WHERE source = 'news_en';

CREATE TEMP TABLE sources AS SELECT unnest('{news_articles,planted_articles,headlines}'::text[]) AS source;
SELECT format('UPDATE %s SET people = find_name_ids(body, ''people_en'')', source), format('VACUUM FULL %s', source),
    format('COPY (SELECT id, unnest(people) FROM %s) TO %L', source, :'sandbox' || '/links_' || source)
FROM sources \gexec

SELECT format('CALL compare(%L, %L, %L, %L, %L, %L)', format('auto_tag, %s of %s', method, replace(source, '_', ' ')),
    pg_temp.writing(method, source, 'tagged', :'sandbox'), 'an empty trigger, and the links',
    pg_temp.writing(method, source, 'untagged', :'sandbox', CASE method
        WHEN 'COPY' THEN format('COPY untagged_links FROM %L', :'sandbox' || '/links_' || source)
        ELSE 'IF r.people <> ''{}'' THEN INSERT INTO untagged_links SELECT r.id, unnest(r.people); END IF;' END),
    '≤ 1.5', 'TRUNCATE tagged, tagged_links, untagged, untagged_links')
FROM unnest('{COPY,INSERT}'::text[]) AS method, sources \gexec

-- retag and recensor of tables that are up to date, beside a query that matches the same texts.
CREATE TABLE archive (id int PRIMARY KEY, body text);
CREATE TABLE archive_links (
    article_id int REFERENCES archive, person_id bigint, origin text, mentions int, PRIMARY KEY (article_id, person_id));
SELECT FROM wordfilter.auto_tag('archive', 'body', 'archive_links', 'people_en',
    origin_column => 'origin', count_column => 'mentions');

CREATE FUNCTION pg_temp.retagging(source text, label text = '', arguments text = '') RETURNS text
RETURN format('CALL compare(%L, %L, %L, %L, %L)', format('retag of %s%s', replace(source, '_', ' '), label),
    format('CALL wordfilter.retag(''archive''%s)', arguments), 'SELECT find_name_ids',
    'SELECT count(find_name_ids(body, ''people_en'')) FROM archive', '≤ 1.5');

SELECT 'TRUNCATE archive, archive_links', format('INSERT INTO archive SELECT id, body FROM %s', source),
    'VACUUM ANALYZE archive, archive_links', pg_temp.retagging(source),
    pg_temp.retagging(source, ', with prune', ', prune => true'),
    pg_temp.retagging(source, ', for one key', ', keys => ''{100}''')
FROM sources \gexec

TRUNCATE censored;
INSERT INTO censored TABLE raw_comments;
VACUUM ANALYZE censored;
CALL compare('recensor of comments', 'CALL wordfilter.recensor(''censored'')', 'SELECT censor',
    'SELECT count(censor(body)) FROM censored', '');
