-- Two processes beside one. The planner keeps its default costs, and must choose the workers by itself.
CREATE TABLE many_tweets AS SELECT body FROM tweets, generate_series(1, 6);
CREATE TABLE many_articles (LIKE articles_ar INCLUDING STORAGE) WITH (toast_tuple_target = 8160);
INSERT INTO many_articles SELECT articles_ar.* FROM articles_ar, generate_series(1, 10);
VACUUM (FREEZE, ANALYZE) many_tweets, many_articles;
CHECKPOINT;

SET parallel_leader_participation = off;
SELECT format('CALL compare(%L, %L, %L, %L, %L, by_clock => true)', label || ', two workers',
    'SET max_parallel_workers_per_gather = 2; ' || query, 'one process',
    'SET max_parallel_workers_per_gather = 0; ' || query, '≤ 0.59')
FROM (VALUES
    ('censor', 'SELECT count(censor(body)) FROM many_tweets'),
    ('find_names', 'SELECT count(*) FROM many_articles, find_names(body, ''people_ar'')')
) AS calls (label, query) \gexec

DROP TABLE many_tweets, many_articles;
