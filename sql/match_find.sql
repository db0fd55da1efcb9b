-- find_names, find_name_ids, find_terms, has_terms and suggest_terms.
\pset null (null)
SELECT * FROM find_names('nobody is in an empty dictionary');
INSERT INTO wordfilter.names VALUES
    (256, 'Ann Lee'), (-1, 'Ann Lee'), (10, 'ANN LEE'), (9, 'Ann Lee'), (9, 'Annie'), (5, 'عادل إمام'), (7, 'Ann');

-- Namesakes come in the order of their keys, and positions count characters.
SELECT * FROM find_names('😀 وعادل إمام, Ánn  Lee and Annie');
SELECT find_name_ids('Annie, Ann Lee, Annie'), find_name_ids('nobody'), find_name_ids('nobody') = '{}' AS is_empty;
SELECT find_names('Ann, Annie');
SELECT body, (SELECT (find_names(body)).person_id LIMIT 1) AS first
FROM unnest(ARRAY['Ann Lee', 'nobody', NULL, 'Annie']) AS body;
BEGIN;
DECLARE found SCROLL CURSOR FOR SELECT matched FROM find_names('Ann, Annie');
FETCH LAST FROM found;
FETCH PRIOR FROM found;
COMMIT;

SELECT count(*) FROM unnest(ARRAY[NULL, '', ' ?! ']) AS body, find_names(body);
SELECT find_name_ids(NULL), find_name_ids(''), has_terms(NULL, 'wordfilter.names'), has_terms('', 'wordfilter.names');
SELECT * FROM find_names('Ann', NULL);
SELECT find_name_ids('Ann', NULL);
SELECT * FROM find_terms('Ann', 'wordfilter.names', NULL);
SELECT has_terms('Ann', NULL);
CREATE TABLE plain (id int, name text);
SELECT * FROM find_names('Ann', 'plain');

-- Any type of key, in its own order.
CREATE TABLE products (code numeric, title text, severity int, category text);
INSERT INTO products VALUES (10.5, 'Acme', 3, 'brand'), (NULL, 'Acme', 2, NULL), (9, 'acme', NULL, NULL), (-2, 'ACME', 1, 'x');
SELECT wordfilter.register('products', 'title', 'code');
SELECT * FROM find_terms('by Acme™', 'products');
SELECT * FROM find_names('by Acme', 'products');
SELECT find_name_ids('by Acme', 'products');
INSERT INTO plain VALUES (NULL, 'Ann'), (3, 'Ann');
SELECT wordfilter.register('plain', 'name', 'id');
SELECT person_id, find_name_ids('Ann', 'plain') FROM find_names('Ann', 'plain');

SELECT wordfilter.create_dictionary('keywords', 'substring');
INSERT INTO keywords (term) VALUES ('he'), ('her'), ('his'), ('him'), ('한글');
SELECT term, start FROM find_terms('he is him and she is HER', 'keywords');
SELECT term, start FROM find_terms('he is him and she is HER', 'keywords', overlapping => true);
SELECT term, start, length FROM find_terms('가한글', 'keywords');
SELECT has_terms('ashes', 'keywords'), censor('ashes', 'keywords'), find_name_ids('ashes', 'keywords');

SELECT * FROM suggest_terms('H', 'keywords');
SELECT * FROM suggest_terms('', 'keywords', 2);
DELETE FROM keywords WHERE term = 'her';
INSERT INTO keywords (term) VALUES ('Hello');
SELECT term FROM suggest_terms('he', 'keywords', 2147483647);
SELECT (SELECT count(*) FROM suggest_terms('h', 'keywords', 0)) AS none_wanted,
    (SELECT count(*) FROM suggest_terms(NULL, 'keywords')) AS null_prefix;
SELECT * FROM suggest_terms('h', 'keywords', -1);
SELECT * FROM suggest_terms('h', 'keywords', NULL);

-- Parallel workers give the same rows.
CREATE TABLE texts WITH (parallel_workers = 2) AS SELECT 'Annie said shit ' || i AS body FROM generate_series(1, 50000) AS i;
ANALYZE texts;
EXPLAIN (COSTS off) SELECT censor(body) FROM texts;
SELECT count(*), count(*) FILTER (WHERE censor(body) LIKE '% **** %') AS censored FROM texts, find_names(body);

DROP TABLE plain, products, keywords, texts;
TRUNCATE wordfilter.names;
