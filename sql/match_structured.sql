-- Bodies of type jsonb and text[].
\pset format unaligned
\pset tuples_only on
\pset null (null)
INSERT INTO wordfilter.names VALUES (1, 'Ada Lovelace'), (2, 'Marie Curie');

SELECT censor(body), has_profanity(body)
FROM unnest('{"\"shit\"", 455, null, "{}", "[[], {}]", NULL}'::jsonb[] || '{"shit": [1.50, true, "\"sh\u0069t\"\n"]}'::jsonb) AS body;
SELECT censor(body), has_profanity(body)
FROM (VALUES ('{}'::text[]), (NULL), ('{NULL}'), ('{sh, it}'), ('[-1:0][1:2]={{a, shit}, {NULL, "oh shit"}}')) AS bodies (body);
SELECT censor('["<a href=\"shit\">sh<b>it</b></a>"]'::jsonb, format => 'html'), censor('{"**shit**"}'::text[], format => 'markdown');
-- A literal is a text.
SELECT pg_typeof(censor('["shit"]')), pg_typeof(censor(NULL));

-- `members` selects all that lies under those names.
SELECT members, censor(body, members => members), has_profanity(body, members => members)
FROM CAST('{"a": "shit", "b": {"a": ["shit", {"c": "shit"}], "d": "shit"}, "c": ["shit"]}' AS jsonb) AS body,
    (VALUES (NULL::text[]), ('{}'), ('{a}'), ('{c}'), ('{d, A}'), ('{b, a}')) AS choices (members);
SELECT censor('"shit"'::jsonb, members => '{a, NULL}');

-- No match runs from one string into the next.
SELECT find_name_ids(body), find_name_ids(body, members => '{title}'), has_terms(body, 'wordfilter.names', members => '{words}')
FROM CAST('{"title": "Marie Curie", "words": ["Ada", "Lovelace"], "Ada Lovelace": 1, "by": "Ada Lovelace"}' AS jsonb) AS body;
SELECT find_name_ids(ARRAY['Marie Curie', NULL, 'Ada', 'Lovelace', 'Marie Curie']), has_terms(ARRAY['Ada', 'Lovelace'], 'wordfilter.names');

-- With short forms, the strings are one article: Curie fits two people in it.
CREATE TABLE people AS TABLE wordfilter.names UNION SELECT 3, 'Pierre Curie';
SELECT FROM wordfilter.register('people', 'name', 'id', short_forms => true);
SELECT censor(ARRAY['So Lovelace said', 'nobody', '<b>Ada</b> Lovelace', 'Marie Curie met Curie', 'Pierre Curie', 'So Curie said'],
    'people', format => 'html');
DROP TABLE people;

-- A report says where each word is.
SELECT profanity_report('{"a": [1, {"b": "oh shit"}]}'::jsonb);
SELECT profanity_report('[-1:0][1:1]={{NULL}, {shit}}'::text[]);
-- It is laid out as the server would, which its binary comparisons and its hash rely on.
SELECT bool_and(report *= reread), count(*)
FROM (
    SELECT profanity_report(body) FROM unnest('{"\"shit\"", 4.5, true, false, null, "[]", "{\"k\": [1, \"é shit\"]}"}'::jsonb[]) AS body
    UNION ALL SELECT censor(jsonb_agg(jsonb_build_object('a', 'shit', 'b', i, 'cc', ARRAY['é shit', NULL, ''], 'd', '{}'::jsonb)),
        mask => repeat('x', size)) FROM generate_series(0, 40) AS size, generate_series(0, size) AS i GROUP BY size
    UNION ALL SELECT profanity_report(array_fill('é shit'::text, ARRAY[size, 2])) FROM generate_series(0, 40) AS size
    UNION ALL SELECT profanity_report(repeat('a shit, ', size * size)) FROM generate_series(0, 40) AS size
) AS reports (value), LATERAL (SELECT reports.value) AS report, LATERAL (SELECT reports.value::text::jsonb) AS reread;

-- As deep as the server reads.
SELECT censor(deep) = replace(deep::text, 'shit', '****')::jsonb, jsonb_array_length(profanity_report(deep) #> '{bad_words_list,0,path}')
FROM CAST(repeat('[', 5000) || '"shit"' || repeat(']', 5000) AS jsonb) AS deep;

-- Long paths share a budget, so a report grows linearly with its body. "string_index" identifies their strings.
SELECT shape, pg_column_size(report) < 50 * pg_column_size(body), report -> 'bad_words_total',
    count(word -> 'path'), count(word -> 'string_index'),
    bool_and(strings ->> (word -> 'string_index')::int LIKE 'shit%')
FROM (VALUES
    ('one string', jsonb_build_object(repeat('k', 25000), repeat('shit ', 5000), 'a', '["clean", 1]'::jsonb)),
    ('many strings', jsonb_build_object(repeat('k', 25000), array_fill('shit'::text, '{5000}'), 'a', 'shit')),
    ('deep', (repeat('["clean", ', 1000) || to_jsonb(array_fill('shit'::text, '{1000}')) || repeat(']', 1000))::jsonb),
    ('few words', jsonb_build_object(repeat('k', 1000), 'shit, shit'))
) AS bodies (shape, body),
    LATERAL (SELECT profanity_report(body) AS report, jsonb_path_query_array(body, 'strict $.** ? (@.type() == "string")') AS strings OFFSET 0) AS results,
    jsonb_array_elements(report -> 'bad_words_list') AS word
GROUP BY 1, 2, 3 ORDER BY 1;

-- A result that can't fit is refused before it is built.
SELECT censor(to_jsonb(repeat('shit, ', 300)), mask => repeat('x', 1000000));
SELECT profanity_report(repeat('shit, ', 300), mask => repeat('x', 1000000));

TRUNCATE wordfilter.names;
