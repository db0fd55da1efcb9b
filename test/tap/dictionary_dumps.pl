# Dictionaries, and the constraints that read them, survive dumps and template databases. Also covers the creation and
# removal of the extension.
use strict;
use warnings;
use Dictionaries;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_server('main');
my $directory = PostgreSQL::Test::Utils::tempdir;
local @ENV{qw(PGHOST PGPORT)} = ($node->host, $node->port);

sub check_command { command_ok([@_], join ' ', $_[0], grep { /^--/ } @_) }
sub query_errors { return ($node->psql(@_, on_error_stop => 0))[2] }

$node->safe_psql('postgres',
  join ';', 'CREATE ROLE app LOGIN', map { "CREATE DATABASE $_ OWNER app" } qw(original plain parallel in_two_steps by_owner));
$node->safe_psql($_, 'CREATE EXTENSION wordfilter') for qw(original by_owner);
$node->safe_psql('original', q{
  SET ROLE app;
  CREATE TABLE people (gone int, id int PRIMARY KEY, nom text) PARTITION BY HASH (id);
  CREATE TABLE even PARTITION OF people FOR VALUES WITH (MODULUS 2, REMAINDER 0);
  CREATE TABLE odd PARTITION OF people FOR VALUES WITH (MODULUS 2, REMAINDER 1);
  SELECT wordfilter.register('people', 'nom', case_sensitive => true, prefixes => '{"l''"}');
  ALTER TABLE people DROP gone;
  ALTER TABLE people RENAME nom TO name;
  INSERT INTO people VALUES (1, 'Ann'), (2, 'Bob'), (3, 'cy');
  INSERT INTO wordfilter.names VALUES (7, 'nn'), (8, 'Ed');
  INSERT INTO wordfilter.profanity (term, allow) VALUES ('frak', false), ('damn', true);
  SELECT wordfilter.create_dictionary('banned');
  INSERT INTO banned (term) VALUES ('frak');
  CREATE TABLE formerly_scoped (tenant int, term text);
  SELECT wordfilter.register('formerly_scoped', 'term', scope_column => 'tenant');
  SELECT wordfilter.unregister('formerly_scoped');

  CREATE DOMAIN clean AS text CHECK (NOT has_terms(VALUE, 'banned'));
  CREATE DOMAIN altered AS text;
  ALTER DOMAIN altered ADD CHECK (NOT has_terms(VALUE, 'banned'));
  CREATE FUNCTION is_clean(text) RETURNS boolean LANGUAGE plpgsql AS $$BEGIN RETURN NOT public.has_profanity($1); END$$;
  CREATE FUNCTION redefined(text) RETURNS boolean LANGUAGE sql RETURN true;

  CREATE TABLE a_check (body text CHECK (NOT has_terms(body, 'banned')));
  CREATE TABLE a_default (body text CHECK (NOT has_profanity(body)));
  CREATE TABLE a_domain (body clean);
  CREATE TABLE a_domain_altered (body altered);
  CREATE TABLE a_function (body text CHECK (is_clean(body)));
  CREATE TABLE a_function_redefined (body text CHECK (redefined(body)));
  CREATE OR REPLACE FUNCTION redefined(text) RETURNS boolean LANGUAGE sql RETURN NOT has_profanity($1);
  CREATE TABLE a_like (LIKE a_check INCLUDING ALL);
  CREATE TABLE a_parent (body text) PARTITION BY LIST (body);
  ALTER TABLE a_parent ADD CONSTRAINT is_clean CHECK (NOT has_terms(body, 'banned'));
  CREATE TABLE a_partition PARTITION OF a_parent DEFAULT;
  ALTER TABLE a_parent VALIDATE CONSTRAINT is_clean;
  CREATE TABLE unrelated (body text CHECK (length(body) < 9));
});
my @tables = qw(a_check a_default a_domain a_domain_altered a_function a_function_redefined a_like a_parent);
$node->safe_psql('original', join ';', map { "INSERT INTO $_ VALUES ('damn'), ('well')" } @tables);
is($node->safe_psql('original', q{SELECT convalidated FROM pg_constraint WHERE conrelid = 'unrelated'::regclass}),
  't', 'a constraint that reads no dictionary stays valid');

sub check_constraints {
  my ($database) = @_;
  is($node->safe_psql($database, join ';', map { "SELECT '$_', count(*) FROM $_" } @tables),
    join("\n", map { "$_|2" } @tables), "$database: the constrained tables have their rows");
  my $errors = query_errors($database, join ';', map { "INSERT INTO $_ VALUES ('frak shit')" } @tables);
  is(scalar(() = $errors =~ /violates check constraint/g), scalar @tables, "$database: the constraints are enforced");
}

check_constraints('original');
check_command('pg_dump', '--username=app', '--no-comments', '-f', "$directory/owner.sql", 'original');
check_command('psql', '-X', '--set=ON_ERROR_STOP=1', '--username=app', '-f', "$directory/owner.sql", 'by_owner');
is(query_matches($node, 'wordfilter.names', 'by_owner'), '8:Ed', "by_owner: the extension's table has its rows");
check_constraints('by_owner');

$node->safe_psql('original', q{
  SELECT wordfilter.register('wordfilter.names', 'name', 'id', 'substring');
  SELECT wordfilter.warm(dictionary) FROM wordfilter.dictionaries});
my $settings_sql = 'SELECT dictionary, mode, term_columns, key_column, case_sensitive, include_builtin, prefixes, problem
                    FROM wordfilter.dictionaries ORDER BY dictionary::text';
my $settings = $node->safe_psql('original', $settings_sql);

sub check_copy {
  my ($database) = @_;
  is($node->safe_psql($database, $settings_sql), $settings, "$database: settings");
  is(query_matches($node, 'people', $database) . ' ' . query_matches($node, 'wordfilter.names', $database), '1:Ann 2:Bob 7:nn 8:Ed', "$database: rows");
  is($node->safe_psql($database, q{
       INSERT INTO wordfilter.profanity (term) VALUES ('frell');
       UPDATE people SET name = 'Di' WHERE id = 1;
       SELECT censor('frak, frell, damn, fuck');} . format_match_query('people')),
    "****, *****, damn, ****\n2:Bob 1:Di", "$database: edits");
  like(query_errors($database, q{SELECT wordfilter.register('formerly_scoped', 'term')}), qr/scope_column must be given/,
    "$database: a former scope is remembered");
}

check_command('pg_dump', '-f', "$directory/plain.sql", 'original');
check_command('psql', '-X', '--set=ON_ERROR_STOP=1', '-f', "$directory/plain.sql", 'plain');
check_copy('plain');
check_constraints('plain');

check_command('pg_dump', '--format=custom', '-f', "$directory/custom.dump", 'original');
check_command('pg_restore', '--jobs=3', '--exit-on-error', '-d', 'parallel', "$directory/custom.dump");
check_copy('parallel');
check_constraints('parallel');

check_command('pg_restore', '--schema-only', '--exit-on-error', '-d', 'in_two_steps', "$directory/custom.dump");
is(query_matches($node, 'people', 'in_two_steps'), '-', 'a schema-only dump keeps the registration');
is($node->safe_psql('in_two_steps', $settings_sql), $settings, "and the settings of the extension's tables");
# A data-only restore is checked by the existing constraints, so this one has only the dictionaries.
check_command('pg_restore', '--data-only', '--disable-triggers', '--exit-on-error', '-d', 'in_two_steps',
  (map { ('-t', $_) } qw(even odd names profanity profanity_id_seq)), "$directory/custom.dump");
check_copy('in_two_steps');

$node->safe_psql('postgres', 'CREATE DATABASE cloned TEMPLATE original');
check_copy('cloned');
is(query_matches($node, 'people', 'original'), '1:Ann 2:Bob', "a clone's edits don't reach its template");

sub list_database_files { list_image_files($node, $node->safe_psql('postgres', "SELECT oid FROM pg_database WHERE datname = '$_[0]'") . '.*') }

my @files = list_database_files('cloned');
$node->safe_psql('postgres', 'DROP DATABASE cloned; SELECT wordfilter.warm($$wordfilter.names$$)');
ok(@files && !grep({ -e } @files), "the next build removes a dropped database's images");

$node->safe_psql('parallel', 'DROP DOMAIN clean, altered CASCADE; DROP TABLE ' . join(', ', @tables) . '; DROP FUNCTION redefined');
is($node->safe_psql('parallel', q{
     BEGIN;
     INSERT INTO people VALUES (8, 'Ed');
     DROP EXTENSION wordfilter;
     COMMIT;
     INSERT INTO people VALUES (9, 'Ed');
     SELECT count(*), to_regnamespace('wordfilter') IS NULL FROM pg_trigger WHERE NOT tgisinternal;
     CREATE EXTENSION wordfilter;
     SELECT wordfilter.register('people', 'name');} . format_match_query('people') . 'DROP EXTENSION wordfilter CASCADE'),
  "0|t\n\n2:Bob 3:cy 1:Di 8:Ed 9:Ed", 'DROP EXTENSION leaves tables writable, and it can be created again');
is(scalar list_database_files('parallel'), 0, 'DROP EXTENSION removes the images');

for my $case (
  ['CREATE SCHEMA wordfilter', '', qr/^$/],
  ['CREATE SCHEMA wordfilter', 'SCHEMA wordfilter', qr/^$/],
  ['CREATE SCHEMA wordfilter CREATE TABLE existing ()', '', qr/already exists and is not empty/],
  ['CREATE ROLE someone; CREATE SCHEMA wordfilter AUTHORIZATION someone', '', qr/not owned by a superuser/])
{
  my ($setup, $option, $expected) = @$case;
  my (undef, undef, $error) = $node->psql('parallel', "BEGIN; $setup; CREATE EXTENSION wordfilter $option; ROLLBACK");
  like($error, $expected, "CREATE EXTENSION $option after $setup");
}
is($node->safe_psql('parallel', q{
     ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO app, PUBLIC;
     CREATE EXTENSION wordfilter;
     SELECT has_table_privilege('app', 'wordfilter.change_log', 'SELECT, TRUNCATE')}),
  'f', 'default privileges do not apply to the change log');

for my $change ('ADD born date', 'RENAME name TO full_name', 'ALTER id TYPE text', 'SET SCHEMA public',
  'DROP id', 'ENABLE ROW LEVEL SECURITY') {
  like(query_errors('original', "ALTER TABLE wordfilter.names $change"), qr/HINT:  Use a table of your own/, "rejected: $change");
}
like(query_errors('original', "ALTER TABLE wordfilter.profanity DROP CONSTRAINT $_"), qr/HINT:  Use a table of your own/,
  "rejected: dropping $_") for qw(profanity_pkey profanity_severity_check);

is($node->safe_psql('original', q{
     ALTER SCHEMA wordfilter RENAME TO elsewhere;
     CREATE TABLE t (a int);
     CREATE TRIGGER t BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
     ALTER TABLE t RENAME a TO b;
     GRANT SELECT ON t TO app;
     DROP TABLE t;
     INSERT INTO banned (term) VALUES ('smeg');
     ALTER SCHEMA elsewhere RENAME TO wordfilter;
     SELECT censor('smeg', 'banned')}),
  '****', 'DDL and edits work while the schema has another name');

done_testing();
