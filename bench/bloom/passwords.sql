-- The size of a filter of common passwords at 0.1%. Standard input is the list.
CREATE TEMP TABLE passwords (password text);
\copy passwords FROM pstdin (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02')
CREATE TEMP TABLE common AS SELECT bloom_agg(password, 0.001) AS f FROM passwords;

\echo '| Common passwords | Turned down | File, kB | Target |'
\echo '|--:|--:|--:|--:|'
SELECT format('| %s | %s | %s | 200 |', count(password), count(*) FILTER (WHERE f @> password),
              round(max(octet_length(f::bytea)) / 1000.0, 1))
FROM passwords, common;
