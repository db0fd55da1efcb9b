# pg_restore --jobs loads every row before it adds a constraint or a trigger that would see the row.
use strict;
use warnings;
use Dictionaries;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_server('main');
my $directory = PostgreSQL::Test::Utils::tempdir;
local @ENV{qw(PGHOST PGPORT)} = ($node->host, $node->port);

sub query_errors { return ($node->psql(@_))[2] }

# Each table's definition, and a row in which %s stands for a text.
my %tables = (
  plain => ['(body clean)', '%s'],
  nested => ['(body cleaner)', '%s'],
  in_array => ['(body clean[])', 'ARRAY[%s]'],
  in_array_domain => ['(body cleans)', 'ARRAY[%s]'],
  in_composite => ['(body pair)', 'ROW(1, %s)'],
  in_later_attribute => ['(body growing[])', 'ARRAY[ROW(1, %s)]::growing[]'],
  in_row_type => ['(body plain)', 'ROW(%s)'],
  in_range => ['(body clean_multirange)', 'clean_multirange(clean_range(%s, NULL))'],
  typed => ['OF pair', '1, %s'],
  selected => ['AS TABLE plain', '%s'],
  later_constraint => ['(body tightened)', '%s'],
  later_function => ['(body wrapped)', '%s'],
  later_column => ['()', '%s'],
  later_type => ['(body text)', '%s'],
  cast_in_check => ['(body text CHECK (body::clean IS NOT NULL))', '%s'],
  cast_in_column => ['(body text, size int GENERATED ALWAYS AS (length(body::clean)) STORED)', '%s'],
  polite_domain => ['(body polite)', '%s'],
  polite_check => ['(body text CHECK (NOT has_profanity(body)))', '%s'],
  domain_parent => ['(body clean) PARTITION BY HASH (body)', '%s'],
  check_parent => [q{(body text CHECK (NOT has_terms(body, 'banned'))) PARTITION BY HASH (body)}, '%s'],
  child => ['() INHERITS (ancestor)', '%s'],
);
sub format_insert { sprintf "INSERT INTO $_[0] VALUES ($tables{$_[0]}[1]);", "'$_[1]'" }
sub format_partitions {
  my ($parent) = @_;
  return "CREATE TABLE ${parent}_0 PARTITION OF $parent FOR VALUES WITH (MODULUS 2, REMAINDER 0);
          CREATE TABLE ${parent}_1 (LIKE $parent INCLUDING CONSTRAINTS);
          ALTER TABLE $parent ATTACH PARTITION ${parent}_1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);";
}
my @names = ('plain', grep { $_ ne 'plain' } sort keys %tables);

$node->safe_psql('postgres', 'CREATE ROLE app; CREATE DATABASE original OWNER app');
$node->safe_psql('original', q{
  CREATE EXTENSION wordfilter;
  SET ROLE app;
  -- The largest table is loaded first, and what depends on it alone comes next.
  SELECT wordfilter.create_dictionary('banned');
  INSERT INTO banned (term) SELECT 'x' || md5(n::text) FROM generate_series(1, 300) n;
  INSERT INTO wordfilter.profanity (term, allow) VALUES ('damn', true);

  CREATE DOMAIN clean AS text CHECK (NOT has_terms(VALUE, 'banned'));
  CREATE DOMAIN cleaner AS clean CHECK (VALUE <> '');
  CREATE DOMAIN cleans AS clean[];
  CREATE DOMAIN polite AS text CHECK (NOT has_profanity(VALUE));
  CREATE DOMAIN tightened AS text;
  CREATE FUNCTION is_clean(text) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RETURN NOT public.is_banned($1); END';
  CREATE DOMAIN wrapped AS text CHECK (is_clean(VALUE));
  CREATE TYPE pair AS (id int, body clean);
  CREATE TYPE growing AS (id int);
  CREATE TYPE clean_range AS RANGE (subtype = clean);
  CREATE TABLE ancestor (body text CHECK (NOT has_terms(body, 'banned')));
} . join('', map { "CREATE TABLE $_ $tables{$_}[0];" } @names) . q{
  ALTER DOMAIN tightened ADD CHECK (NOT has_terms(VALUE, 'banned')) NOT VALID;
  CREATE FUNCTION is_banned(text) RETURNS boolean LANGUAGE sql RETURN has_terms($1, 'banned');
  ALTER TYPE growing ADD ATTRIBUTE body clean;
  ALTER TABLE later_column ADD body clean;
  ALTER TABLE later_type ALTER body TYPE clean;

  CREATE TABLE articles (id int PRIMARY KEY, body text) PARTITION BY HASH (id);
  CREATE TABLE links (article_id int, person_id bigint, PRIMARY KEY (article_id, person_id));
  SELECT wordfilter.auto_tag('articles', 'body', 'links', 'banned');
  CREATE TABLE comments (id int, body text) PARTITION BY HASH (id);
} . join('', map { format_partitions($_) } qw(domain_parent check_parent articles comments)) . q{
  SELECT wordfilter.auto_censor('comments', 'body', dictionary => 'banned');
  INSERT INTO articles SELECT n, 'frak' FROM generate_series(1, 4) n;
  INSERT INTO comments TABLE articles;
} . join('', map { format_insert($_, 'damn') . format_insert($_, 'frak') . format_insert($_, 'well') } @names) . q{
  INSERT INTO banned (term) VALUES ('frak');
  INSERT INTO wordfilter.profanity (term) VALUES ('frak');
});

my $contents = join ' UNION ALL ', map { "SELECT '$_', t::text FROM $_ t" } @names, qw(articles links comments);
my $expected = $node->safe_psql('original', "$contents ORDER BY 1, 2");

# The order is certain only if the archive has it, regardless of how the jobs are scheduled.
sub check_archive_order {
  my ($archive) = @_;
  my ($list) = run_command(['pg_restore', '--list', '--verbose', $archive]);
  my %ids = reverse $list =~ /^(\d+); \d+ \d+ TABLE public (\S+)/mg;
  my %waits_for = $list =~ /^\d+; \d+ \d+ (?:CHECK CONSTRAINT|TRIGGER) public (\S+ \S+).*\n;\s+depends on:(.*)/mg;
  my @leaves = map { /_parent|articles|comments/ ? ("${_}_0", "${_}_1") : $_ } grep { $_ ne 'polite_check' } @names,
    qw(articles comments);
  for my $object ((map { "$_ ${_}_check" } qw(clean polite tightened wrapped)), 'articles AutoTag_1',
    'check_parent check_parent_body_check', 'ancestor ancestor_body_check', 'comments wordfilter_censor_1')
  {
    is(join(' ', grep { ($waits_for{$object} // '') !~ /\b$ids{$_}\b/ } @leaves), '', "$object waits for every table");
  }
}

# Each generation is dumped from the one before.
my $source = 'original';
for my $generation (1 .. $ENV{RESTORES} // 2) {
  my ($target, $format) = ("copy$generation", $generation % 2 ? 'custom' : 'directory');
  $node->safe_psql('postgres', "CREATE DATABASE $target OWNER app");
  command_ok(['pg_dump', "--format=$format", '-f', "$directory/$target", $source], "$target: dumped");
  check_archive_order("$directory/$target") if $generation <= 2;
  command_like(['pg_restore', '--jobs=4', '--exit-on-error', '-d', $target, "$directory/$target"], qr/^$/, "$target: restored");
  is($node->safe_psql($target, "$contents ORDER BY 1, 2"), $expected, "$target: has the same rows");
  my $errors = ($node->psql($target, join('', map { format_insert($_, 'frak') } @names), on_error_stop => 0))[2];
  is(scalar(() = $errors =~ /violates check constraint/g), scalar @names, "$target: each table is still checked");
  $source = $target;
}

is(query_errors('original', 'SET ROLE app; DROP TABLE in_row_type, plain, child, domain_parent, check_parent_0, articles_0'), '',
  'the order keeps no table from being dropped');
like(query_errors('original', "DROP TABLE nested CASCADE; SELECT 'frak'::clean"), qr/violates check constraint/,
  'and a drop cascades to no constraint');
is($node->safe_psql('postgres', q{
     CREATE FUNCTION is_clean(text) RETURNS boolean LANGUAGE sql AS 'SELECT NOT has_profanity($1)';
     CREATE DOMAIN clean AS text CHECK (is_clean(VALUE));
     CREATE TABLE t (body clean);
     CREATE TEMPORARY TABLE temp_table (body clean);
     DROP EXTENSION wordfilter;
     SELECT count(*) FROM pg_opfamily WHERE opfname = 'restore_order' UNION ALL
     SELECT count(*) FROM pg_constraint WHERE contypid = 'clean'::regtype}),
  "0\n1", 'nor does it keep the extension from being dropped');

done_testing();
