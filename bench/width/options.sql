-- Each function, format and option on the same comments: one at a time, as pages, and as 10 MB in one value.
CREATE TABLE prose AS
SELECT row_number() OVER (ORDER BY copy, number) AS number, line FROM generate_series(1, 5) AS copy, lines WHERE source = 'comments';

CREATE TABLE bodies (size text, plain text, html text, markdown text, strings text[], blocks jsonb) PARTITION BY LIST (size);
CREATE TABLE bodies_small PARTITION OF bodies FOR VALUES IN ('comment');
CREATE TABLE bodies_medium PARTITION OF bodies FOR VALUES IN ('page');
CREATE TABLE bodies_large PARTITION OF bodies FOR VALUES IN ('10 MB');
ALTER TABLE bodies ALTER plain SET STORAGE external, ALTER html SET STORAGE external, ALTER markdown SET STORAGE external,
    ALTER strings SET STORAGE external, ALTER blocks SET STORAGE external;
ALTER TABLE bodies_small SET (toast_tuple_target = 8160);
INSERT INTO bodies
SELECT size, string_agg(line, E'\n\n'),
    string_agg('<p>' || regexp_replace(replace(replace(line, '&', '&amp;'), '<', '&lt;'), ' (\w+) ', ' <b>\1</b> ') || '</p>', ''),
    string_agg(regexp_replace(line, ' (\w+) ', ' **\1** '), E'\n\n'), array_agg(line), jsonb_agg(jsonb_build_object('text', line))
FROM prose, (VALUES ('comment', 1, 10000), ('page', 50, 10000), ('10 MB', 1000000, 1000000)) AS sizes (size, comments, total)
WHERE number <= total GROUP BY size, number / comments;

-- The same 100,000 names under each setting.
SELECT format('CREATE TABLE %I AS SELECT id, name, id %% 1000 AS tenant FROM people_en WHERE id <= 100000', name),
    format('SELECT FROM wordfilter.register(%L, ''name'', ''id''%s)', name, settings)
FROM (VALUES ('in_words', ''), ('in_substring', ', ''substring'''), ('in_profanity', ', ''profanity'''),
    ('inflected', ', inflect => ''{en,de}'''), ('shortened', ', short_forms => true'), ('scoped', ', scope_column => ''tenant''')
) AS dictionaries (name, settings) \gexec
VACUUM (FREEZE, ANALYZE) bodies;

SELECT array_agg(line) AS words FROM lines WHERE source = 'words' \gset
CREATE TABLE expressions (number serial, expression text);
INSERT INTO expressions (expression) VALUES
    ($$lower(plain)$$),
    ($$censor(plain)$$),
    ($$censor(plain, mask => '[removed]', keep => 1, min_severity => 2)$$),
    ($$censor(plain, languages => '{en,de}')$$),
    ($$censor(plain, languages => '{all}')$$),
    ($$censor(plain, languages => ARRAY[left('en' || size, 2)])$$),
    ($$censor(plain, categories => '{slur}')$$),
    ($$censor(plain, categories => '{all}')$$),
    ($$censor(plain, format => 'identifier')$$),
    ($$censor(html, format => 'html')$$),
    ($$censor(markdown, format => 'markdown')$$),
    ($$censor(strings)$$),
    ($$censor(blocks, members => '{text}')$$),
    ($$censor_words(plain, :words)$$),
    ($$censor_words(html, :words, format => 'html')$$),
    ($$has_profanity(plain)$$),
    ($$profanity_report(plain)$$),
    ($$profanity_report(html, format => 'html')$$),
    ($$profanity_report(blocks)$$),
    ($$(SELECT count(*) FROM find_terms(plain, 'wordfilter.profanity'))$$),
    ($$(SELECT count(*) FROM wordfilter.explain(markdown, format => 'markdown'))$$),
    ($$replace_terms(plain, 'wordfilter.profanity', '[{category}]')$$),
    ($$replace_terms(html, 'wordfilter.profanity', '<mark>{matched}</mark>', format => 'html')$$),
    ($$replace_terms(markdown, 'in_words', '[{matched}](/p/{key})', true, 'markdown')$$),
    ($$find_name_ids(plain, 'in_words')$$),
    ($$find_name_ids(plain, 'in_substring')$$),
    ($$find_name_ids(plain, 'in_profanity')$$),
    ($$find_name_ids(plain, 'inflected')$$),
    ($$find_name_ids(plain, 'shortened')$$),
    ($$find_name_ids(blocks, 'shortened')$$),
    ($$find_name_ids(plain, 'scoped', scope => 7)$$),
    ($$find_name_ids(plain, 'scoped', scope => '7')$$),
    ($$find_name_ids(plain, 'in_words', 'identifier')$$),
    ($$find_name_ids(html, 'in_words', 'html')$$),
    ($$find_name_ids(markdown, 'in_words', 'markdown')$$),
    ($$find_name_ids(strings, 'in_words')$$),
    ($$find_name_ids(blocks, 'in_words')$$),
    ($$(SELECT count(*) FROM find_names(plain, 'in_words'))$$);

SET jit = off;
\echo '\n| Nanoseconds for a byte of plain text | A comment | A page of 50 | 10 MB |\n|---|--:|--:|--:|'
SELECT format('| `%s` | %s |', expression, string_agg(round((best * 1e9 / bytes)::numeric, 1)::text, ' | ' ORDER BY longest))
FROM expressions,
    (SELECT size, sum(octet_length(plain)) AS bytes, max(octet_length(plain)) AS longest FROM bodies GROUP BY size) AS sizes,
    format('SELECT count(%s) FROM bodies WHERE size = %L', replace(expression, ':words', quote_literal(:'words')), size) AS query,
    least(seconds(query), seconds(query)) AS best
GROUP BY number, expression ORDER BY number;
