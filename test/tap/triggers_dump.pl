# The triggers of auto_tag and auto_censor survive every kind of dump, and go with the extension.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('dump');
$node->init(extra => ['--encoding=UTF8', '--no-locale']);
$node->start;
my $folder = PostgreSQL::Test::Utils::tempdir;

# A dropped column gives the others new numbers in the restored table.
$node->safe_psql('postgres', q{
  CREATE SCHEMA "the extension";
  CREATE EXTENSION wordfilter SCHEMA "the extension";
  CREATE ROLE editor;
  CREATE SCHEMA site AUTHORIZATION editor;
  SET ROLE editor;
  SET search_path = site;
  CREATE TABLE people (id uuid PRIMARY KEY, name text);
  SELECT wordfilter.register('people', 'name');
  CREATE TABLE articles (gone int, id int PRIMARY KEY, body text, report jsonb) PARTITION BY HASH (id);
  CREATE TABLE articles_0 PARTITION OF articles FOR VALUES WITH (MODULUS 2, REMAINDER 0);
  CREATE TABLE articles_1 PARTITION OF articles FOR VALUES WITH (MODULUS 2, REMAINDER 1);
  CREATE TABLE old_links (article_id int REFERENCES articles, person_id uuid, PRIMARY KEY (article_id, person_id));
  SELECT wordfilter.auto_tag('articles', 'body', 'old_links', 'people');
  SELECT wordfilter.auto_censor('articles', 'body', mask => '<\\''█>', report_column => 'report', keep_original => true);
  ALTER TABLE articles DROP gone;
  ALTER TABLE articles RENAME body TO "the story";
  CREATE TRIGGER zz_last BEFORE UPDATE ON articles FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
  ALTER TABLE old_links RENAME TO links;
  ALTER TABLE links RENAME person_id TO who;
  INSERT INTO people VALUES (md5('Ann')::uuid, 'Ann Lee');
  INSERT INTO articles VALUES (1, 'Ann Lee, shit');
});

sub check_restored {
  my ($database, $old_links) = @_;
  is($node->safe_psql($database, 'SELECT count(*) FROM site.links'), $old_links, "$database: links are not doubled");
  is( $node->safe_psql($database, q{
        SET ROLE editor;
        INSERT INTO site.people VALUES (md5('Bob')::uuid, 'Bob Ray');
        INSERT INTO site.articles VALUES (2, 'Bob Ray, sh1t'), (3, 'Bob Ray');
        DELETE FROM site.articles WHERE id <> 2;
        CALL wordfilter.retag('site.articles', prune => true);
        SELECT "the story", report #> '{the story,bad_words_total}', name
        FROM site.links LEFT JOIN site.articles ON article_id = id JOIN site.people ON people.id = who;
      }),
    "Bob Ray, <\\'█>|1|Bob Ray", "$database: both triggers work");
  $node->safe_psql($database, q{SELECT wordfilter.drop_triggers('site.articles')});
  is($node->safe_psql($database, q{SELECT count(*) FROM pg_trigger WHERE tgname ~ 'AutoTag|censor|anchor'}),
    0, "$database: drop_triggers finds them");
}

local $ENV{PGHOST} = $node->host;
local $ENV{PGPORT} = $node->port;
$node->safe_psql('postgres', "CREATE DATABASE $_") for qw(plain schema_only parallel);
for (['plain', 1], ['schema_only', 0, '--schema-only']) {
  my ($database, $old_links, @options) = @$_;
  system_or_bail('pg_dump', @options, '-f', "$folder/dump.sql", 'postgres');
  system_or_bail('psql', '-X', '-q', '-v', 'ON_ERROR_STOP=1', '-f', "$folder/dump.sql", $database);
  check_restored($database, $old_links);
}
system_or_bail('pg_dump', '-Fc', '-f', "$folder/dump", 'postgres');
system_or_bail('pg_restore', '--exit-on-error', '-j', '3', '-d', 'parallel', "$folder/dump");
check_restored('parallel', 1);

# --clean drops each trigger by its name, and a child may come before its parent.
$node->safe_psql('plain', q{
  CREATE TABLE notes (body text);
  CREATE TABLE drafts () INHERITS (notes);
  SELECT wordfilter.auto_censor('notes', 'body');
});
system_or_bail('pg_dump', '-Fc', '-t', 'notes', '-t', 'drafts', '-f', "$folder/notes", 'plain');
system_or_bail('pg_restore', '--exit-on-error', '--clean', '-d', 'plain', "$folder/notes");
is($node->safe_psql('plain', q{INSERT INTO drafts VALUES ('shit') RETURNING body}), '****', '--clean');

# Into an existing schema, the reports survive the trigger, and the links need it switched off.
my $stored = 'TABLE site.articles; TABLE site.links';
for (['data_only', '--disable-triggers'], ['articles_only', '-t', 'people', '-t', 'articles_0', '-t', 'articles_1']) {
  my ($database, @options) = @$_;
  $node->safe_psql('postgres', "CREATE DATABASE $database");
  system_or_bail('pg_restore', '--exit-on-error', '--schema-only', '-d', $database, "$folder/dump");
  system_or_bail('pg_restore', '--exit-on-error', '--data-only', @options, '-d', $database, "$folder/dump");
  $node->safe_psql($database, q{CALL wordfilter.retag('site.articles')});
  is($node->safe_psql($database, $stored), $node->safe_psql('postgres', $stored), "$database: the same rows");
  check_restored($database, 1);
}

is( $node->safe_psql('postgres', q{
      DROP EXTENSION wordfilter CASCADE;
      INSERT INTO site.articles VALUES (2, 'Ann Lee, shit') RETURNING "the story";
    }),
  'Ann Lee, shit', 'the table is writable after DROP EXTENSION');

done_testing();
