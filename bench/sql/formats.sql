-- HTML, Markdown and structured bodies, beside the same text when it is plain.

-- Every third sentence has a link and another third emphasis, on the second and third word.
CREATE FUNCTION pg_temp.marked(line text, number int, link text, emphasis text) RETURNS text
RETURN regexp_replace(line, '(?<= )(\w+ \w+)(?= )', (ARRAY[link, emphasis, '\1'])[number % 3 + 1]);

CREATE TEMP VIEW sentences AS
SELECT source, number, line AS plain,
    pg_temp.marked(replace(replace(replace(line, '&', '&amp;'), '<', '&lt;'), '"', '&quot;'), number,
        '<a href="https://example.org/topics/' || number || '" class="topic">\1</a>', '<strong>\1</strong>') AS html,
    pg_temp.marked(regexp_replace(line, '[][*_`<&\\]', '\\\&', 'g'), number,
        '[\1](https://example.org/topics/' || number || ')', '**\1**') AS markdown
FROM lines WHERE source IN ('news_ar', 'news_en', 'comments');

-- A paragraph is four sentences or one comment, and an article is five paragraphs.
CREATE TEMP VIEW paragraphs AS
SELECT source, part, string_agg(plain, ' ' ORDER BY number) AS plain,
    '<p>' || string_agg(html, ' ' ORDER BY number) || '</p>' AS html, string_agg(markdown, ' ' ORDER BY number) AS markdown
FROM sentences, LATERAL (SELECT CASE source WHEN 'comments' THEN number ELSE (number - 1) / 4 END) AS parts (part)
GROUP BY source, part;

CREATE TEMP TABLE documents AS
SELECT source, string_agg(plain, E'\n\n' ORDER BY part) AS plain, string_agg(html, E'\n' ORDER BY part) AS html,
    string_agg(markdown, E'\n\n' ORDER BY part) AS markdown, array_agg(plain ORDER BY part) AS strings,
    jsonb_build_object('blocks', jsonb_agg(jsonb_build_object('type', 'paragraph', 'text', plain) ORDER BY part)) AS blocks
FROM paragraphs GROUP BY source, CASE source WHEN 'comments' THEN part ELSE part / 5 END;

CREATE TEMP VIEW forms AS
SELECT * FROM (VALUES ('comments', 10), ('news_en', 100), ('news_ar', 100)) AS sources (source, copies),
    (VALUES ('plain', 'text'), ('html', 'text'), ('markdown', 'text'), ('strings', 'text[]'), ('blocks', 'jsonb')) AS forms (form, type);
SELECT format('CREATE TABLE %s_%s (body %s) WITH (toast_tuple_target = 8160)', source, form, type),
    format('ALTER TABLE %s_%s ALTER body SET STORAGE external', source, form),
    -- A value that is only copied would stay compressed.
    format('INSERT INTO %s_%s SELECT concat(%2$s)::%s FROM generate_series(1, %s) AS copy, documents WHERE source = %1$L ORDER BY copy',
        source, form, type, copies),
    format('VACUUM FREEZE %s_%s', source, form)
FROM forms \gexec

SELECT format('CALL compare(%L, %L, %L, %L, %L)', format('%s, %s, %s', name, source, label),
    format(query, source || '_' || form, option), 'plain text', format(query, source || '_plain', ''), target)
FROM (VALUES
    ('censor', 'comments', 'SELECT count(censor(body%2$s)) FROM %1$s'),
    ('censor', 'news_en', 'SELECT count(censor(body%2$s)) FROM %1$s'),
    ('find_name_ids', 'news_en', 'SELECT count(find_name_ids(body, ''people_en''%2$s)) FROM %1$s'),
    ('find_name_ids', 'news_ar', 'SELECT count(find_name_ids(body, ''people_ar''%2$s)) FROM %1$s'),
    ('replace_terms', 'news_en', 'SELECT count(replace_terms(body, ''people_en'', ''<b>{matched}</b>''%2$s)) FROM %1$s')
) AS calls (name, source, query), (VALUES
    ('HTML', 'html', ', format => ''html''', '≤ 1.5'),
    ('Markdown', 'markdown', ', format => ''markdown''', '≤ 3'),
    ('text[]', 'strings', '', ''),
    ('jsonb', 'blocks', ', members => ''{text}''', '')
) AS formats (label, form, option, target)
WHERE name <> 'replace_terms' OR target <> '' \gexec

SELECT format('DROP TABLE %s_%s', source, form) FROM forms \gexec
