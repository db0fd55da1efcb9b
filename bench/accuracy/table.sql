-- Prints the accuracy tables in Markdown.
CREATE TABLE counts AS
SELECT filter, sample_set, language, count(*) AS total, count(id) FILTER (WHERE hit) AS hits,
       round(100.0 * count(id) FILTER (WHERE hit) / count(*), 3) AS share,
       count(*) FILTER (WHERE hit AND offensive)::numeric / nullif(count(*) FILTER (WHERE hit), 0) AS precision,
       2.0 * count(*) FILTER (WHERE hit AND offensive)
         / nullif(count(*) FILTER (WHERE hit) + count(*) FILTER (WHERE offensive), 0) AS f1
FROM samples
CROSS JOIN (SELECT DISTINCT filter FROM flagged) AS filters
LEFT JOIN (SELECT DISTINCT filter, id, true AS hit FROM flagged) AS hits USING (filter, id)
GROUP BY 1, 2, 3;

\echo '| English | Default categories | All categories | obscenity | @2toad/profanity |'
\echo '|---|--:|--:|--:|--:|'
SELECT format('| %s | %s |', measure, string_agg(figure, ' | ' ORDER BY position))
FROM counts
JOIN unnest('{default,all,obscenity,2toad}'::text[]) WITH ORDINALITY AS columns (filter, position) USING (filter),
LATERAL (VALUES
  (1, 'held out', format('Spellings caught, held-out half (%s)', total), round(share, 1) || '%'),
  (2, 'development', format('Spellings caught, development half (%s)', total), round(share, 1) || '%'),
  (3, 'tweets', 'Tweets: precision', round(precision, 3)::text),
  (4, 'tweets', 'Tweets: F1', round(f1, 3)::text),
  (5, 'words', format('English words flagged (%s)', total), hits::text),
  (6, 'names', format('Parts of names flagged (%s)', total), hits::text),
  (7, 'towns', format('Towns flagged (%s)', total), hits::text),
  (8, 'news', format('News sentences flagged (%s)', total), hits::text)
) AS measures (place, of_set, measure, figure)
WHERE of_set = sample_set AND language = 'en'
GROUP BY place, measure
ORDER BY place;

\echo
\echo '| F1 / precision | Messages | All categories | Default categories | LDNOOBW | @2toad/profanity |'
\echo '|---|--:|--:|--:|--:|--:|'
SELECT format('| %s | %s | %s |', coalesce(language, 'Mean'), total, string_agg(figure, ' | ' ORDER BY position))
FROM (SELECT language, filter, sum(total) AS total,
             round(avg(f1), 2) || ' / ' || coalesce(round(avg(precision), 2)::text, '–') AS figure
      FROM counts WHERE sample_set = 'labelled'
      GROUP BY filter, ROLLUP (language)) AS figures
JOIN unnest('{all,default,ldnoobw,2toad}'::text[]) WITH ORDINALITY AS columns (filter, position) USING (filter)
GROUP BY language, total
ORDER BY language;

\echo
\echo '| Sentences flagged | News | Program messages | Sayings |'
\echo '|---|--:|--:|--:|'
SELECT format('| %s | %s | %s | %s |', language, max(figure) FILTER (WHERE sample_set = 'news'),
              max(figure) FILTER (WHERE sample_set = 'messages'), max(figure) FILTER (WHERE sample_set = 'sayings'))
FROM (SELECT language, sample_set, string_agg(round(share, 2) || '%', ' / ' ORDER BY filter DESC) AS figure
      FROM counts
      WHERE sample_set IN ('news', 'messages', 'sayings')
        AND (filter = 'english' OR filter = 'default' AND language <> 'en' AND language IN (SELECT language FROM listed))
      GROUP BY 1, 2) AS figures
GROUP BY language
ORDER BY language;

\echo
SELECT format('Word lists: %s of the %s entries of %s lists are masked whole in a sentence.',
              sum(caught), sum(entries), count(*))
FROM list_results;
