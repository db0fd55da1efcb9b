-- A pgbench script.
\set id random(0, 99)
SELECT find_name_ids(body, 'people') FROM drafts WHERE id = :id;
