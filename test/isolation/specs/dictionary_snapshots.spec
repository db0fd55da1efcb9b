# Each isolation level matches the rows that it selects.

setup {
  CREATE TABLE people (id int PRIMARY KEY, name text, nickname text);
  INSERT INTO people VALUES (1, 'Ann', 'Ed');
  DO $$ BEGIN PERFORM wordfilter.register('people', 'name'); END $$;
  CREATE VIEW comparison AS SELECT
    (SELECT string_agg(term, ' ') FROM find_terms('Ann, Bob, Cy, Di, Ed', 'people')) AS matched,
    (SELECT string_agg(name, ' ' ORDER BY name) FROM people) AS selected;
}
teardown { DROP VIEW comparison; DROP TABLE people; }

session reader
step committed  { BEGIN ISOLATION LEVEL READ COMMITTED; }
step repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; DO 'BEGIN PERFORM 1; END'; }
step read       { TABLE comparison; }
step add_di     { INSERT INTO people VALUES (4, 'Di'); }
step load_di    { INSERT INTO people SELECT n, CASE n WHEN 9000 THEN 'Di' END FROM generate_series(6000, 9000) n; }
step declare    { DECLARE old CURSOR FOR SELECT has_terms(name, 'people') FROM unnest(ARRAY['Bob', 'Ed']) name; }
step fetch      { FETCH old; }
step end        { COMMIT; }

session writer
step begin             { BEGIN; }
step add_bob           { INSERT INTO people VALUES (2, 'Bob'); }
step rename            { UPDATE people SET name = 'Cy' WHERE id = 1; }
step load              { INSERT INTO people SELECT n, CASE n WHEN 3000 THEN 'Ed' END FROM generate_series(100, 3000) n; }
step own_read          { TABLE comparison; }
step commit            { COMMIT; }
step rollback          { ROLLBACK; }
step prepare           { PREPARE TRANSACTION 'edit'; }
step commit_prepared   { COMMIT PREPARED 'edit'; }
step rollback_prepared { ROLLBACK PREPARED 'edit'; }

permutation committed read begin add_bob read commit read end
permutation repeatable read add_bob rename read add_di read own_read end read own_read

# The uncommitted or outdated rows of an image's builder are visible to no other session.
permutation begin add_bob rename own_read read rollback read own_read
permutation repeatable add_bob rename own_read read end read
permutation repeatable add_bob rename read own_read end
permutation repeatable load own_read read end read
permutation repeatable add_bob load_di read end own_read read

# A transaction that began first and commits last.
permutation begin add_bob add_di read commit read

permutation committed declare add_bob read fetch load read fetch end

permutation begin add_bob own_read prepare own_read read commit_prepared own_read read
permutation begin load own_read prepare own_read rollback_prepared own_read read
