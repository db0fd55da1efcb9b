# The largest Bloom filter survives pg_dump and restore, and binary COPY checks what it loads.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('bloom');
$node->init;
# The escape format would make the text of this filter longer than a value may be.
$node->append_conf('postgresql.conf', "bytea_output = escape\nlog_statement = none");
$node->start;
my $output_directory = PostgreSQL::Test::Utils::tempdir;

$node->safe_psql('postgres', q{
  CREATE EXTENSION wordfilter;
  CREATE TABLE filters AS SELECT bloom_agg(n::text, 0.01, 216524100) AS f FROM generate_series(1, 100000) n;
  CREATE DATABASE restored;
});
my $summary_query = q{
  SELECT octet_length(f::bytea), (SELECT count(*) FROM generate_series(1, 200000, 100) n WHERE f @> n::text),
         md5(f::bytea)
  FROM filters
};
my $expected = $node->safe_psql('postgres', $summary_query);
like($expected, qr/^268435468\|1000\|/, 'the filter has 256 MiB of bits');

$node->command_ok(['pg_dump', '--no-sync', '-f', "$output_directory/dump.sql", 'postgres'], 'dump');
$node->command_ok(['psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-f', "$output_directory/dump.sql", 'restored'], 'restore');
is($node->safe_psql('restored', $summary_query), $expected, 'the restored filter is the same');

is( $node->safe_psql('postgres', qq{
      CREATE TABLE loaded (f bloomfilter);
      COPY (SELECT bloom_add(bloom_create(10), 'a')) TO '$output_directory/valid' (FORMAT binary);
      COPY (SELECT substr(bloom_create(10)::bytea, 1, 70)) TO '$output_directory/truncated' (FORMAT binary);
      COPY loaded FROM '$output_directory/valid' (FORMAT binary);
      SELECT f @> 'a', f @> 'b' FROM loaded;
    }),
  't|f', 'binary COPY keeps a filter');
my (undef, undef, $error) = $node->psql('postgres', "COPY loaded FROM '$output_directory/truncated' (FORMAT binary)");
like($error, qr/invalid Bloom filter: wrong length/, 'binary COPY rejects a truncated filter');

done_testing();
