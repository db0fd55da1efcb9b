# Dictionaries in other encodings. A row that cannot be converted to UTF-8 is skipped with a warning.
use strict;
use warnings;
use Dictionaries;
use Test::More;

my $node = start_server('main');

# Each has a byte that is invalid in its encoding.
for (['WIN1252', '\201'], ['SQL_ASCII', '\351']) {
  my ($encoding, $byte) = @$_;
  my $database = lc $encoding;
  $node->safe_psql('postgres', "CREATE DATABASE $database ENCODING '$encoding' TEMPLATE template0");
  my $check_query = sub {
    my ($sql, $expected, $warning, $name) = @_;
    my (undef, $output, $error) = $node->psql($database, $sql);
    is($output, $expected, "$encoding, $name: the other rows match");
    like($error, $warning, "$encoding, $name: the warning");
  };
  $node->safe_psql($database, qq{
    CREATE EXTENSION wordfilter;
    CREATE TABLE people (id int PRIMARY KEY, name text);
    INSERT INTO people VALUES (1, 'Ann'), (2, E'Bob$byte');
    CREATE TABLE keyless AS TABLE people;
    SELECT wordfilter.register('people', 'name'), wordfilter.register('keyless', 'name');
  });
  my $match_query = format_match_query('people');

  $check_query->($match_query, '1:Ann', qr/WARNING:  in dictionary "people", the row with key 2 has text that cannot/, 'in the image');
  $check_query->($match_query x 3, "1:Ann\n1:Ann\n1:Ann", qr/\A(?!(.*WARNING){2}).*key 2/s, 'once in a connection');
  $check_query->(format_match_query('keyless'), ':Ann', qr/the row at ctid \(0,2\) of table "keyless"/, 'without a key');
  $check_query->("UPDATE people SET name = 'Bob' WHERE id = 2; $match_query", '1:Ann 2:Bob', qr/\A\z/, 'once corrected');
  $check_query->("INSERT INTO people VALUES (3, E'Cy$byte'); $match_query", '1:Ann 2:Bob', qr/key 3/, 'in the overlay');
  $check_query->(qq{
      CREATE ROLE reader_$database;
      GRANT SELECT ON people TO reader_$database;
      ALTER TABLE people ENABLE ROW LEVEL SECURITY;
      CREATE POLICY first ON people USING (id = 1);
      SET ROLE reader_$database;
      SELECT * FROM wordfilter.lint('people'); $match_query},
    '1:Ann', qr/\A\z/, 'hidden by a policy');
}

$node->safe_psql('postgres', "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
is($node->safe_psql('latin', q{
     SET client_encoding = 'UTF8';
     CREATE EXTENSION wordfilter;
     CREATE TABLE "café" ("clé" text PRIMARY KEY, "prénom" text, category text);
     INSERT INTO "café" VALUES ('é', 'Zoë', 'élève');
     SELECT wordfilter.register('"café"', 'prénom', prefixes => '{à}');
     SELECT prefixes, terms FROM wordfilter.dictionaries WHERE key_column = 'clé';
     INSERT INTO "café" VALUES ('è', 'Éloi');
     SELECT key, term, start, category FROM find_terms('àZOE, eloi', '"café"')}),
  "\n{à}|1\né|Zoë|2|élève\nè|Éloi|7|", 'a LATIN1 database');

done_testing();
