-- Prints the share of each kind of name that each filter flags.
INSERT INTO flagged SELECT 'wordfilter', id FROM names WHERE has_profanity(name, format => 'identifier');
INSERT INTO flagged SELECT 'all categories', id FROM names
WHERE has_profanity(name, format => 'identifier', categories => '{all}');
CREATE INDEX ON flagged (id, filter);

CREATE FUNCTION share(filter text, kind text) RETURNS text LANGUAGE sql
RETURN (SELECT round(100.0 * count(flagged.id) / count(*), 2) || '%'
        FROM names LEFT JOIN flagged ON flagged.id = names.id AND flagged.filter = share.filter
        WHERE names.kind = share.kind);

\echo '| User names | Count | wordfilter | With all categories | obscenity | @2toad/profanity |'
\echo '|---|--:|--:|--:|--:|--:|'
SELECT format('| %s | %s | %s | %s | %s | %s |', kind, count(*), share('wordfilter', kind),
              share('all categories', kind), share('obscenity', kind), share('2toad', kind))
FROM names GROUP BY kind, abusive ORDER BY abusive DESC, min(id);
