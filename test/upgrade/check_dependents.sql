-- What dependents.sql built still works.
SELECT * FROM clean_comments WHERE id = 1;
INSERT INTO articles VALUES (3, NULL, 'with Adel Emam');
SELECT * FROM mentions WHERE id = 3;
SELECT term, t FROM keyword_hits;
SELECT * FROM modes ORDER BY 1;
REFRESH MATERIALIZED VIEW reports;
SELECT censored, people_in('Adel Emam'), why('sh1t') FROM reports;
INSERT INTO handles VALUES ('an admin') RETURNING shown;
INSERT INTO notes VALUES (2, 'SQL');
INSERT INTO notes VALUES (2, 'frak, Adel Emam') RETURNING body;
SELECT * FROM note_people ORDER BY 1;
TRUNCATE notes;
SELECT count(*) FROM note_people;
SELECT find_name_ids('Ada Lovelace'), find_name_ids('ada lovelace') AS in_lower_case;
