-- Very long texts and words, and the runs that make a backtracking matcher hang.
INSERT INTO wordfilter.names VALUES (1, 'Ann Lee');

SELECT start, matched FROM find_names(repeat('lorem ipsum dolor é ', 5000000) || 'Ann Lee');
SELECT length(clean), right(clean, 10) FROM censor(repeat('lorem ipsum dolor é ', 5000000) || 'sh1t') AS clean;

SELECT kind, find_name_ids(body), right(censor(body), 13), profanity_report(body) -> 'bad_words_total' AS total
FROM (VALUES
    ('one word', repeat('abcde', 200000)),
    ('one letter', repeat('s', 1000000)),
    ('stars', 'f' || repeat('*', 1000000)),
    ('spaced letters', repeat('s h ', 250000)),
    ('dotted letters', repeat('f.u.', 250000)),
    ('stacked marks', 'e' || repeat(U&'\0301', 500000)),
    ('first names', repeat('Ann ', 250000))
) AS runs (kind, run), concat(run, ', Ann Lee shit') AS body;

-- More rows than fit in work_mem.
SET work_mem = '64kB';
SELECT count(*), max(start), find_name_ids(repeat('Ann Lee ', 100000)) FROM find_names(repeat('Ann Lee ', 100000));
RESET work_mem;
SELECT profanity_report(repeat('shit, ', 20000)) -> 'bad_words_total' AS total;
SELECT profanity_report(repeat('shit, ', 2200000));

TRUNCATE wordfilter.names;
