-- replace_terms.
\pset format unaligned
\pset tuples_only on
\pset null (null)
CREATE TABLE people (id int, name text, category text);
INSERT INTO people VALUES (10, 'Ada Lovelace', 'a & b'), (9, 'Ada Lovelace', NULL), (3, 'Conan O''Brien', '<host>'), (3, 'Coco', NULL);
SELECT FROM wordfilter.register('people', 'name', 'id');

-- The lowest key, in its type's order.
SELECT replace_terms('ADA LOVELACE, conan o''brien', 'people', '{{{key}:{term}:{matched}:{category}}}');
SELECT replace_terms('Coco met Ada Lovelace, Conan O''Brien and ada lovelace', 'people', '[{key}]', first_only => true);
SELECT replace_terms(body, 'people', '') FROM unnest(ARRAY['', 'nobody', 'Coco', NULL]) AS body;
SELECT replace_terms('oh sh1t, SHIT', 'wordfilter.profanity', '({key}|{term}|{category})', first_only => true);

SELECT replace_terms(body, 'people', '<a href="/p/{key}" title="{term} {category}">{matched}</a>', format => 'html')
FROM unnest(ARRAY[
    'Conan <b>O&#39;Brien</b>',
    '<i>Sir Conan</i> <b>O''Brien said</b>',
    '<a href="/x"><b>Coco</b></a> https://example.org/Coco/ <title>Coco</title> Coco'
]) AS body;
SELECT replace_terms('<a href="/x">Coco</a>, Coco, Coco', 'people', '<u>{matched}</u>', true, 'html');
SELECT replace_terms(body, 'people', '[{matched}](/p/{key} "{category}")', format => 'markdown')
FROM unnest(ARRAY['Conan **O''Brien** and *Coco*', '[Coco](/x) `Coco` <https://example.org/Coco> Coco']) AS body;

SELECT replace_terms('Coco', 'people', '{name}');
SELECT replace_terms('Coco', 'people', NULL);
SELECT replace_terms(repeat('Coco ', 2000), 'people', repeat('x', 1000000));

DROP TABLE people;
