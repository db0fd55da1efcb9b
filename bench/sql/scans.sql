-- The matching functions over a table, beside lower() and a regular expression.
SELECT '\m(' || string_agg(line, '|') || ')\M' AS pattern, array_agg(line) AS words
FROM lines WHERE source = 'words' AND line ~ '^[a-z ]+$' \gset

CREATE FUNCTION pg_temp.scan(expression text, source text) RETURNS text
RETURN format('SELECT count(%s) FROM %s', expression, source);

SELECT format('CALL compare(%L, %L, %L, %L, %L)', format('%s, %s', label, source), pg_temp.scan(expression, source),
    'lower()', pg_temp.scan('lower(body)', source),
    CASE label WHEN 'censor' THEN target ELSE '' END)
FROM (VALUES
    ('censor', 'censor(body)'),
    ('has_profanity', 'has_profanity(body)'),
    ('censor_words', format('censor_words(body, %L)', :'words')),
    ('profanity_report', 'profanity_report(body)')
) AS calls (label, expression), (VALUES ('tweets', '≤ 0.65'), ('comments', '≤ 0.4')) AS sources (source, target) \gexec

CREATE TABLE few_tweets AS SELECT * FROM tweets WHERE id % 49 = 0;
CALL compare('censor, 5,000 tweets', pg_temp.scan('censor(body)', 'few_tweets'),
    'a regex of 400 words', pg_temp.scan(format('regexp_replace(body, %L, ''****'', ''gi'')', :'pattern'), 'few_tweets'), '≤ 0.005');

SELECT format('CALL compare(%L, %L, %L, %L, %L)', format('%s, %s articles', label, language),
    format(query, suffix), 'lower()', pg_temp.scan('lower(body)', 'articles_' || suffix), '≤ 0.23')
FROM (VALUES
    ('find_names', 'SELECT count(*) FROM articles_%1$s, find_names(body, ''people_%1$s'')'),
    ('find_name_ids', 'SELECT count(find_name_ids(body, ''people_%1$s'')) FROM articles_%1$s')
) AS calls (label, query), (VALUES ('Arabic', 'ar'), ('English', 'en')) AS languages (language, suffix) \gexec
