\echo '== Tagging\n'
ANALYZE people;
\set ECHO queries
CREATE TABLE articles (id bigint PRIMARY KEY, body text);
CREATE TABLE article_people (
    article_id bigint REFERENCES articles, person_id bigint, PRIMARY KEY (article_id, person_id));
\timing on
SELECT wordfilter.warm('people') \g /dev/null
\timing off
SELECT wordfilter.auto_tag('articles', 'body', 'article_people', 'people') \g /dev/null
\timing on
INSERT INTO articles SELECT id, body FROM new_articles;
\timing off
\set ECHO none
ANALYZE articles, article_people;
\echo

SELECT (SELECT count(*) FROM people) AS names, (SELECT count(*) FROM articles) AS articles,
    count(DISTINCT article_id) AS tagged_articles, count(*) AS links
FROM article_people;

\pset title 'The people in most articles'
SELECT person_id, (SELECT min(name) FROM people WHERE id = person_id) AS name, count(*) AS articles
FROM article_people GROUP BY person_id ORDER BY articles DESC, person_id LIMIT 10;

\pset title 'What find_names sees in the first tagged articles'
SELECT id AS article, person_id, name, start, matched
FROM (SELECT * FROM articles WHERE id IN (SELECT article_id FROM article_people) ORDER BY id LIMIT 10) AS tagged,
    find_names(body, 'people')
ORDER BY id, start, person_id LIMIT 30;
