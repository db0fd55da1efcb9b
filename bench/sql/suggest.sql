-- suggest_terms beside a B-tree, which folds nothing, for ten results from each of 50,000 prefixes.
CREATE TABLE indexed AS SELECT id, name COLLATE "C" FROM people_en;
CREATE INDEX ON indexed (name);
CREATE TABLE prefixes AS SELECT left(name, 2 + id::int % 7) AS prefix FROM people_en ORDER BY md5(name) LIMIT 50000;
VACUUM (FREEZE, ANALYZE) indexed, prefixes;

-- LIKE uses an index only when the planner sees the pattern, so each is planned afresh.
CALL compare('suggest_terms, a query each',
    $$DO $do$ DECLARE p text; BEGIN FOR p IN SELECT prefix FROM prefixes LIMIT 5000 LOOP
        EXECUTE 'SELECT * FROM suggest_terms($1, ''people_en'')' USING p;
    END LOOP; END $do$ $$,
    'LIKE ''prefix%''',
    $$DO $do$ DECLARE p text; BEGIN FOR p IN SELECT prefix FROM prefixes LIMIT 5000 LOOP
        EXECUTE 'SELECT * FROM indexed WHERE name LIKE $1 ORDER BY name LIMIT 10' USING p || '%';
    END LOOP; END $do$ $$, '≤ 1');

CALL compare('suggest_terms, in one join', $$SELECT count(term) FROM prefixes, suggest_terms(prefix, 'people_en')$$,
    'a B-tree range',
    $$SELECT count(id) FROM prefixes, LATERAL (
        SELECT id FROM indexed WHERE name >= prefix AND name < prefix || chr(1114111) ORDER BY name LIMIT 10) AS found$$, '');
