-- After random writes, the links are those that find_name_ids gives, and the texts those that censor gives.
CREATE TABLE people AS SELECT i AS id, 'Person ' || chr(97 + i % 13) || chr(97 + i % 2) AS name FROM generate_series(1, 30) AS i;
CREATE INDEX ON people (id);
SELECT wordfilter.register('people', 'name', 'id');
CREATE TABLE articles (id int PRIMARY KEY, title text, body text, report jsonb) PARTITION BY HASH (id);
CREATE TABLE articles_0 PARTITION OF articles FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE articles_1 PARTITION OF articles FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE links (article_id bigint REFERENCES articles, person_id bigint);
CREATE INDEX ON links (article_id);
SELECT wordfilter.auto_tag('articles', '{title,body}', 'links', 'people');
SELECT wordfilter.auto_censor('articles', '{title,body}', report_column => 'report', keep_original => true);

CREATE FUNCTION pick(choices int) RETURNS int VOLATILE RETURN floor(random() * choices);
CREATE FUNCTION any_text() RETURNS text VOLATILE
RETURN (SELECT string_agg(name || CASE pick(4) WHEN 0 THEN ', sh1t, ' ELSE ', ' END, '') FROM people WHERE pick(15) = 0);

SELECT setseed(0.5);
DO $$
DECLARE
    chosen int;
BEGIN
    FOR step IN 1..600 LOOP
        chosen := pick(20);
        BEGIN
            CASE pick(6)
            WHEN 0 THEN
                INSERT INTO articles SELECT chosen + i, any_text(), any_text() FROM generate_series(0, 2) AS i;
            WHEN 1 THEN
                INSERT INTO articles SELECT chosen + i, any_text(), any_text() FROM generate_series(0, 2) AS i
                ON CONFLICT (id) DO UPDATE SET body = excluded.body;
            WHEN 2 THEN
                UPDATE articles SET title = any_text() WHERE id % 5 = chosen % 5;
            WHEN 3 THEN
                UPDATE articles SET id = pick(40), body = CASE pick(2) WHEN 0 THEN body ELSE any_text() END
                WHERE id % 10 = chosen % 10;
            WHEN 4 THEN
                DELETE FROM articles WHERE id % 7 = chosen % 7;
            ELSE
                MERGE INTO articles USING generate_series(chosen, chosen + 3) AS new (id) ON articles.id = new.id
                WHEN MATCHED AND new.id % 3 = 0 THEN DELETE
                WHEN MATCHED THEN UPDATE SET body = any_text()
                WHEN NOT MATCHED THEN INSERT (id, body) VALUES (new.id, any_text());
            END CASE;
        EXCEPTION WHEN unique_violation THEN
            NULL;
        END;
        ASSERT ARRAY(SELECT (article_id, person_id) FROM links ORDER BY 1) = ARRAY(
            SELECT DISTINCT (id::bigint, person) FROM articles,
                unnest(find_name_ids(title, 'people') || find_name_ids(body, 'people')) AS person
            ORDER BY 1), format('links after step %s', step);
        ASSERT NOT EXISTS (
            SELECT FROM articles, LATERAL (VALUES (title, report -> 'title'), (body, report -> 'body')) AS columns (stored, its_report)
            WHERE stored IS DISTINCT FROM censor(its_report ->> 'content') OR its_report ->> 'content' LIKE '%*%'
        ), format('texts after step %s', step);
    END LOOP;
END
$$;
SELECT count(*) > 0 AS has_links FROM links;

-- After random damage to the links, retag repairs what it is asked to, and nothing else.
SET client_min_messages = warning;
ALTER TABLE links DROP CONSTRAINT links_article_id_fkey, ADD origin text DEFAULT 'auto', ADD mentions smallint;
SELECT wordfilter.auto_tag('articles', '{title,body}', 'links', 'people', origin_column => 'origin', count_column => 'mentions');
INSERT INTO articles SELECT i, any_text(), any_text() FROM generate_series(-5, 25) AS i ON CONFLICT DO NOTHING;
CREATE VIEW given AS
SELECT id::bigint AS article_id, person_id, 'auto' AS origin, count(*)::smallint AS mentions
FROM articles, unnest(ARRAY[title, body]) AS texts (text), find_names(text, 'people') GROUP BY 1, 2;
DO $$
DECLARE
    prune boolean;
    chosen bigint[];
    expected links[];
BEGIN
    FOR step IN 1..60 LOOP
        DELETE FROM links WHERE pick(30) = 0;
        UPDATE links SET mentions = nullif(pick(3), 0) WHERE pick(30) = 0;
        INSERT INTO links SELECT * FROM (SELECT pick(50) - 8, pick(31), (ARRAY['auto', 'editor'])[pick(3)], 1) AS new (a, p)
        WHERE (a, p) NOT IN (SELECT article_id, person_id FROM links);
        prune := pick(2) = 0;
        chosen := CASE pick(2) WHEN 0 THEN ARRAY(SELECT id FROM people WHERE pick(2) = 0) END;
        expected := ARRAY(
            SELECT CASE WHEN is_meant AND given IS NOT NULL AND (links IS NULL OR links.origin = 'auto') THEN ROW(given.*)::links ELSE links END
            FROM links FULL JOIN given USING (article_id, person_id), coalesce(person_id = ANY (chosen), true) AS is_meant
            WHERE CASE WHEN NOT is_meant THEN NOT links IS NULL
                       WHEN given IS NOT NULL OR NOT prune THEN true
                       ELSE links.origin IS DISTINCT FROM 'auto' AND article_id IN (SELECT id FROM articles) END
            ORDER BY 1);
        CALL wordfilter.retag('articles', prune, 3 + pick(40), chosen::text[]);
        ASSERT expected = ARRAY(SELECT links FROM links ORDER BY 1), format('links after retag %s', step);
    END LOOP;
END
$$;

DROP VIEW given;
DROP FUNCTION any_text, pick;
DROP TABLE people, articles, links;
