# The same results on a standby, after its promotion and on a logical subscriber.
use strict;
use warnings;
use Dictionaries;
use Test::More;

my $create_table = 'CREATE TABLE people (id int PRIMARY KEY, name text); SELECT wordfilter.register($$people$$, $$name$$);';
my $primary = start_server('primary', "max_prepared_transactions = 2\nlog_min_messages = debug1", allows_streaming => 'logical');
$primary->safe_psql('postgres', "$create_table INSERT INTO people VALUES (1, 'Ann');
  -- Enough rows for a worker to build the image.
  INSERT INTO people SELECT -n, repeat(md5(n::text), 30) FROM generate_series(1, 700) n");
is(query_matches($primary, 'people'), '1:Ann', 'on the primary');

$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
is(scalar list_image_files($standby), 0, 'a base backup has no images');
$standby->start;
check_build_outlives_caller($standby, format_match_query('people'), '1:Ann', 'on a standby');

# The tables get the same OIDs here, so the publisher's log would be mistaken for this one's.
my $subscriber = start_server('subscriber', 'wal_retrieve_retry_interval = 50ms');
$subscriber->safe_psql('postgres', $create_table);
$primary->safe_psql('postgres', 'CREATE PUBLICATION everything FOR ALL TABLES');
my $connection = $primary->connstr . ' dbname=postgres';
$subscriber->safe_psql('postgres', "CREATE SUBSCRIPTION feed CONNECTION '$connection' PUBLICATION everything");
$subscriber->wait_for_subscription_sync($primary, 'feed');

my %sessions = (standby => $standby->background_psql('postgres'), subscriber => $subscriber->background_psql('postgres'));

sub check_replicas {
  my ($expected, $name) = @_;
  $primary->wait_for_catchup($standby, 'replay', $primary->lsn('flush'));
  $primary->wait_for_catchup('feed');
  is($sessions{$_}->query_safe(format_match_query('people')), $expected, "$_: $name") for sort keys %sessions;
}

sub check_replicas_after {
  my ($sql, $expected) = @_;
  $primary->safe_psql('postgres', $sql);
  check_replicas($expected, $sql);
}

check_replicas('1:Ann', 'at first');
check_replicas_after("INSERT INTO people VALUES (2, 'Bob')", '1:Ann 2:Bob');
check_replicas_after("UPDATE people SET id = 3, name = 'Cy' WHERE id = 1", '2:Bob 3:Cy');

my $old_reader = $standby->background_psql('postgres');
$old_reader->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
my $late_writer = $primary->background_psql('postgres');
$late_writer->query_safe('BEGIN; SAVEPOINT inside; DELETE FROM people WHERE id = 3');
check_replicas_after("INSERT INTO people SELECT n, CASE n WHEN 4000 THEN 'Di' END FROM generate_series(100, 4000) n", '2:Bob 3:Cy 4000:Di');
$late_writer->query_safe('COMMIT');
check_replicas('2:Bob 4000:Di', 'a transaction that began first commits last');
is($old_reader->query_safe(format_match_query('people')), '2:Bob 3:Cy', 'an old snapshot on the standby');
$_->quit for $old_reader, $late_writer;

check_replicas_after('TRUNCATE people', '-');
check_replicas_after("INSERT INTO people VALUES (5, 'Ed')", '5:Ed');
check_replicas_after("BEGIN; INSERT INTO people VALUES (1, 'Ann'); PREPARE TRANSACTION 'pending'", '5:Ed');

my $nonces = 'SELECT nonce FROM wordfilter.change_log';
my %published = map { $_ => 1 } split /\n/, $primary->safe_psql('postgres', $nonces);
is(scalar(grep { $published{$_} } split /\n/, $subscriber->safe_psql('postgres', $nonces)),
  0, "the subscriber keeps none of the publisher's log");
$sessions{subscriber}->quit;
$subscriber->stop;
$primary->stop;

$standby->promote;
is($sessions{standby}->query_safe(format_match_query('people')), '5:Ed', 'after promotion');
$standby->safe_psql('postgres', "COMMIT PREPARED 'pending'; UPDATE people SET name = 'Di' WHERE id = 5");
is($sessions{standby}->query_safe(format_match_query('people')), '1:Ann 5:Di', 'edits after promotion');
$sessions{standby}->quit;
is(query_matches($standby, 'people'), '1:Ann 5:Di', 'a new connection after promotion');

done_testing();
