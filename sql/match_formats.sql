-- HTML and Markdown in each matching function and each mode.
\pset format unaligned
\pset tuples_only on
SELECT FROM unnest('{words,substring,profanity}'::text[]) AS mode, wordfilter.create_dictionary('in_' || mode, mode);
INSERT INTO in_words (term) VALUES ('Ada Lovelace');
INSERT INTO in_substring (term) VALUES ('Ada Lovelace');
INSERT INTO in_profanity (term) VALUES ('Ada Lovelace');

CREATE TABLE sources (id serial, format text, body text);
INSERT INTO sources (format, body) VALUES
    ('html', '<p>é😀 Ada&nbsp;<b>Love</b>lace</p>'),
    ('html', 'A&#100;a<br>Love<!-- x -->lace'),
    ('html', E'Ada\r\n\r\n    Lovelace'),
    ('html', '<b title="a > b">Ada Lovelace'),
    ('html', '1 < 2, Ada Lovelace <a href="'),
    ('html', '<textarea><i>Ada Lovelace</textarea>'),
    ('html', '<a href="Ada Lovelace"><script>Ada Lovelace</script><style>Ada Lovelace</style><!-- Ada Lovelace'),
    ('html', '<p>Ada</p>Lovelace <td>Ada <td>Lovelace Ada<br><br>Lovelace'),
    ('markdown', '# é😀 *Ada* Love~~lace~~'),
    ('markdown', E'> Ada\n> Lovelace'),
    ('markdown', '[Ada Lovelace](/Ada-Lovelace "Ada Lovelace")'),
    ('markdown', E'[Ada Lovelace]\n\n[ada lovelace]: /ada'),
    ('markdown', 'Ada&#32;<span title="Ada Lovelace">Lovelace</span>'),
    ('markdown', E'`Ada Lovelace`\n\n    Ada Lovelace\n\n```\nAda Lovelace\n```'),
    ('markdown', E'- Ada\n- Lovelace\n\nAda | Lovelace\n---|---');

SELECT id, to_json(matched), start, length, to_json(censor(body, 'in_words', format => format))
FROM sources LEFT JOIN find_terms(body, 'in_words', format => format) ON true ORDER BY id;

-- All functions and modes agree, and positions refer to the source.
SELECT id, dictionary FROM sources, unnest('{in_words,in_substring,in_profanity}'::regclass[]) AS dictionary,
    LATERAL (SELECT array_agg(start) AS starts, count(*) > 0 AS found, censor(body, 'in_words', format => format) AS masked
             FROM find_terms(body, 'in_words', format => format)) AS expected,
    profanity_report(body, dictionary, format => format) AS report
WHERE (SELECT array_agg(start) FROM find_names(body, dictionary, format) WHERE substr(body, start, length) = matched)
        IS DISTINCT FROM starts
    OR (SELECT array_agg(start) FROM wordfilter.explain(body, dictionary, format) WHERE kept) IS DISTINCT FROM starts
    OR (report #> '{bad_words_list,0,start}')::int + 1 IS DISTINCT FROM starts[1]
    OR has_terms(body, dictionary, format) <> found
    OR has_profanity(body, dictionary, format => format) <> found
    OR (find_name_ids(body, dictionary, format) = '{1}') <> found
    OR censor(body, dictionary, format => format) <> masked
    OR censor_words(body, '{Ada Lovelace}', format => format) <> masked
    OR report ->> 'censored_content' <> masked;

-- A mask shows as the text that it is.
SELECT format, censor('so <i>shit</i> and shit', mask => mask, keep => keep, format => format)
FROM unnest('{html,markdown}'::text[]) AS format, (VALUES ('*', 1), ('<', 0), ('[a](b) & _c_', 0), ('', 0)) AS masks (mask, keep);
-- It leaves line breaks.
SELECT to_json(censor(E'Ada\r\nLovelace', 'in_words', mask)) FROM unnest('{*,[gone]}'::text[]) AS mask;

SELECT censor('x', format => 'xml');
SELECT censor('x', format => NULL);

-- Markup that would take hours if a reader went back over it, or overflow the stack if it recursed.
SELECT format, unit, has_terms(E'Ada Lovelace\n\n' || repeat(unit, 1000000) || E'\n\nAda Lovelace', 'in_words', format),
    (SELECT count(*) FROM find_terms(repeat(unit, 1000000) || E'\n\nAda Lovelace', 'in_words', format => format))
FROM (VALUES ('html', '<b>'), ('html', '<a '), ('html', '<!--'), ('html', '<script>'), ('html', '&amp'), ('html', '</'),
    ('markdown', '['), ('markdown', '[a]('), ('markdown', '![['), ('markdown', '*a _'), ('markdown', '> '), ('markdown', '- '),
    ('markdown', 'a <!--'), ('markdown', '<a b="'), ('markdown', 'a|')) AS hostile (format, unit);
SELECT right(censor('&#' || repeat('0', 1000000) || '115;hit', format => 'html'), 9);
SELECT length(replace_terms(repeat('<b>', 100000) || 'Ada' || repeat('</b>', 100000) || ' Lovelace', 'in_words', '{key}', format => 'html'));
SELECT has_profanity(repeat('[', 10000001), format => 'markdown');

DROP TABLE in_words, in_substring, in_profanity, sources;
