-- Loads the word list on standard input into a new dictionary. Looks for each entry in a sentence, and for
-- the entries in the labelled messages of the list's language. The English list applies to all of those.
SELECT wordfilter.create_dictionary('word_list') AS dictionary \gset
\copy word_list (term) FROM pstdin

INSERT INTO list_results
SELECT :'list', count(*), count(*) FILTER (
  WHERE censor('Well, ' || term || ' indeed.', 'word_list') = 'Well, ' || repeat('*', length(term)) || ' indeed.')
FROM (SELECT trim(term) AS term FROM word_list) AS entries
WHERE term <> '';

INSERT INTO flagged
SELECT 'ldnoobw', id FROM samples
WHERE sample_set = 'labelled' AND :'list' IN (language, 'en') AND has_profanity(body, 'word_list');

DROP TABLE word_list;
