# Writers of different rows never wait for each other or fail, even while they compact the log.

setup {
  CREATE TABLE people (id int PRIMARY KEY, name text, nickname text);
  INSERT INTO people VALUES (1, 'Ann', 'Ed');
  DO $$ BEGIN PERFORM wordfilter.register('people', 'name'); END $$;
  CREATE VIEW comparison AS SELECT
    (SELECT string_agg(term, ' ') FROM find_terms('Ann, Bob, Cy, Di, Ed', 'people')) AS matched,
    (SELECT string_agg(name, ' ' ORDER BY name) FROM people) AS selected;
}
teardown { DROP VIEW comparison; DROP TABLE people; }

session one
step committed1       { BEGIN; }
step serializable1    { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step add1             { INSERT INTO people VALUES (2, 'Bob'); }
step many1            { INSERT INTO people SELECT generate_series(1000, 1600); }
step more1            { INSERT INTO people SELECT generate_series(2000, 2600); }
step check1           { SELECT has_terms('Cy', 'people'); }
step prepare1         { PREPARE TRANSACTION 'one'; }
step commit_prepared1 { COMMIT PREPARED 'one'; }
step commit1          { COMMIT; }

session two
step committed2    { BEGIN; }
step serializable2 { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step add2          { INSERT INTO people VALUES (3, 'Cy'); }
step more2         { INSERT INTO people SELECT generate_series(3000, 3600); }
step check2        { SELECT has_terms('Bob', 'people'); }
step commit2       { COMMIT; }

session observer
step read          { TABLE comparison; }
step count_records { SELECT count(*) FROM wordfilter.change_log WHERE dictionary = 'people'::regclass AND kind <> 'h'; }

permutation committed1 committed2 add1 add2 commit2 read commit1 read
permutation many1 read serializable1 serializable2 add1 add2 more1 more2 commit1 count_records read commit2 read

# A prepared transaction that has compacted blocks no writer.
permutation many1 committed1 add1 more1 prepare1 committed2 add2 more2 commit2 read commit_prepared1 read count_records

# Each adds a name because the other's is missing. Matching is reading, so one of them must fail.
permutation read serializable1 serializable2 check1 check2 add1 add2 commit1 commit2 read
permutation check1 check2 serializable1 serializable2 add1 add2 check1 check2 commit1 commit2 read
