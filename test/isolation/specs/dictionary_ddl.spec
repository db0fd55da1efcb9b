# A snapshot from before a change to the table itself matches what it selects, and affects no other session.

setup {
  CREATE TABLE people (id int PRIMARY KEY, name text, nickname text);
  INSERT INTO people VALUES (1, 'Ann', 'Ed');
  DO $$ BEGIN PERFORM wordfilter.register('people', 'name'); END $$;
  CREATE VIEW comparison AS SELECT
    (SELECT string_agg(term, ' ') FROM find_terms('Ann, Bob, Cy, Di, Ed', 'people')) AS matched,
    (SELECT string_agg(name, ' ' ORDER BY name) FROM people) AS selected;
}
teardown { DROP VIEW comparison; DROP TABLE people; }

session old
step repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; DO 'BEGIN PERFORM 1; END'; }
step old_read   { TABLE comparison; }
step end        { COMMIT; }

session owner
step begin              { BEGIN; }
step add_bob            { INSERT INTO people VALUES (2, 'Bob', 'Di'); }
step truncate           { TRUNCATE people; }
step rewrite            { ALTER TABLE people ALTER id TYPE bigint; }
step disable            { ALTER TABLE people DISABLE TRIGGER ALL; }
step enable             { ALTER TABLE people ENABLE TRIGGER ALL; }
step unregister         { SELECT wordfilter.unregister('people'); }
step register           { SELECT wordfilter.register('people', 'name'); }
step register_nicknames { SELECT wordfilter.register('people', 'nickname'); }
step commit             { COMMIT; }

session new
step read { TABLE comparison; }

permutation read repeatable rewrite old_read read end old_read
permutation read repeatable truncate add_bob old_read read end old_read
permutation read repeatable unregister add_bob register old_read read end old_read
permutation read repeatable disable add_bob enable old_read read end old_read
permutation read begin disable add_bob enable read commit read

# Readers wait for new settings, as for any change to a table's definition.
permutation read begin register_nicknames read commit
