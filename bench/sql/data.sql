-- The dictionaries and texts. Texts stay uncompressed, and in their rows where they fit.
SELECT FROM setseed(0);
CREATE TABLE people_ar AS SELECT number::bigint AS id, line AS name FROM lines WHERE source = 'names_ar';
CREATE TABLE people_en AS SELECT number::bigint AS id, line AS name FROM lines WHERE source = 'names_en';
ALTER TABLE people_ar ADD PRIMARY KEY (id);
ALTER TABLE people_en ADD PRIMARY KEY (id);
SELECT FROM wordfilter.register('people_ar', 'name'), wordfilter.register('people_en', 'name') AS en;

CREATE TABLE tweets (id serial, body text);
CREATE TABLE comments (id serial, body text);
CREATE TABLE articles_ar (id serial, body text) WITH (toast_tuple_target = 8160);
CREATE TABLE articles_en (id serial, body text) WITH (toast_tuple_target = 8160);
ALTER TABLE articles_ar ALTER body SET STORAGE external;
ALTER TABLE articles_en ALTER body SET STORAGE external;

INSERT INTO tweets (body) SELECT line FROM generate_series(1, 10) AS copy, lines WHERE source = 'tweets' ORDER BY copy, number;
INSERT INTO comments (body) SELECT line FROM generate_series(1, 10) AS copy, lines WHERE source = 'comments' ORDER BY copy, number;

-- An article is twenty sentences.
CREATE VIEW news AS
SELECT source, (number - 1) / 20 AS number, string_agg(line, ' ' ORDER BY number) AS body
FROM lines WHERE source LIKE 'news%' GROUP BY 1, 2;
INSERT INTO articles_ar (body) SELECT body FROM generate_series(1, 100) AS copy, news WHERE source = 'news_ar' ORDER BY copy, number;
INSERT INTO articles_en (body) SELECT body FROM generate_series(1, 100) AS copy, news WHERE source = 'news_en' ORDER BY copy, number;
VACUUM (FREEZE, ANALYZE);
