# Background builds: they continue when their callers are cancelled, and delay only the calls that need them.
use strict;
use warnings;
use Dictionaries;
use Fcntl ':flock';
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_server('main', "log_min_messages = debug1\nautovacuum = off\njit = off");
sub run_sql { $node->safe_psql('postgres', shift) }

run_sql(q{
  -- The padding makes the table large enough for a worker to build its image.
  CREATE TABLE people (id int PRIMARY KEY, tenant int, name text, padding text);
  ALTER TABLE people ALTER padding SET STORAGE EXTERNAL;
  INSERT INTO people SELECT n, NULL, md5(n::text) FROM generate_series(10, 4000) n;
  INSERT INTO people VALUES (1, NULL, 'Ann', repeat('x', 600000));
  SELECT wordfilter.register('people', 'name');
  CREATE TABLE articles (id serial PRIMARY KEY, body text);
  CREATE TABLE links (article_id int, person_id int, PRIMARY KEY (article_id, person_id));
  SELECT wordfilter.auto_tag('articles', 'body', 'links', 'people');
  SELECT wordfilter.warm('people');
});
my $directory = $node->data_dir . '/base/pgsql_tmp/pgsql_tmp.wordfilter';
my $lease_path = run_sql(
  "SELECT concat('$directory/', oid, '.', 'people'::regclass::oid, '.worker') FROM pg_database WHERE datname = 'postgres'");
my $match_query = format_match_query('people');

sub run_bulk_edit { run_sql('UPDATE people SET name = md5(name) WHERE id BETWEEN 10 AND 1110') }

# Changes 2,700 keys in small transactions, so that the log is compacted twice.
sub run_small_edits {
  run_sql(q{DO $$ BEGIN
              FOR n IN 0..269 LOOP
                UPDATE people SET name = md5(name) WHERE id BETWEEN 1200 + 10 * n AND 1209 + 10 * n;
                COMMIT;
              END LOOP;
            END $$});
}

my $write_query = "WITH new AS (INSERT INTO articles (body) VALUES ('Ann') RETURNING 1) TABLE new;";
run_bulk_edit();
check_build_outlives_caller($node, $write_query, 1, 'after a bulk edit');
$node->restart;
check_build_outlives_caller($node, $write_query, 1, 'after a restart');
is(run_sql('SELECT count(*) FROM links WHERE person_id = 1'), 2, 'the writes that were not cancelled have their links');

{
  run_small_edits();
  my $build_count = count_builds($node);
  is(query_matches($node, 'people'), '1:Ann', 'a match after many unread edits');
  wait_for_builders($node);
  is(count_builds($node), $build_count + 1, 'starts a build');
}

run_bulk_edit();
is(run_sql("BEGIN; LOCK people; $match_query"), '1:Ann', 'a caller whose lock blocks the worker builds the image itself');

# Holds the worker's lease while `$body` runs, which simulates a build of any duration.
sub run_during_build {
  my ($body) = @_;
  wait_for_builders($node);
  open my $lease, '>', $lease_path or die "$lease_path: $!";
  flock $lease, LOCK_SH;
  my $build_count = count_builds($node);
  $body->();
  is(count_builds($node), $build_count, 'no connection has built an image');
  unlink $lease_path;
  close $lease;
}

my $reader = open_session($node);
$reader->query_safe($match_query);
run_during_build(sub {
  run_sql("UPDATE people SET name = 'Bob' WHERE id = 1150");
  run_small_edits();
  run_sql("UPDATE people SET name = 'Cy' WHERE id = 4000");
  cmp_ok(run_sql("SELECT count(*) FROM wordfilter.change_log WHERE kind = 'k'"), '<', 2000, 'small edits are compacted');
  is($reader->query_safe($match_query), '1:Ann 1150:Bob 4000:Cy', 'an open connection does not wait for the build');
  is(query_matches($node, 'people'), '1:Ann 1150:Bob 4000:Cy', 'nor does a new one');
});
{
  my $build_count = count_builds($node);
  ok(wait_until(sub { $reader->query_safe($match_query); count_builds($node) > $build_count }), 'matching starts the next build');
  run_sql("DELETE FROM people WHERE name IN ('Bob', 'Cy')");
}

run_sql("SELECT wordfilter.drop_triggers('articles');
         SELECT wordfilter.register('people', 'name', scope_column => 'tenant'); SELECT wordfilter.warm('people')");
sub format_scoped_query { "SELECT find_name_ids('Ann, Di', 'people', scope => $_[0]);" }
run_during_build(sub {
  run_sql("INSERT INTO people SELECT 10000 + n, 1, CASE n WHEN 1500 THEN 'Di' ELSE 'y' || n END FROM generate_series(1, 1500) n;
           INSERT INTO people VALUES (2, 2, 'Di')");
  is($reader->query_safe(format_scoped_query(2) . format_scoped_query('NULL::int')), "{1,2}\n{1}",
    'a bulk load in one scope delays no other');
  ok(wait_for_event($node, send_query($reader, format_scoped_query(1)), 'Extension'), 'calls for that scope wait');
});
is($reader->query_safe(''), '{1,11500}', 'until the build is done');
$reader->quit;
{
  run_sql("UPDATE people SET name = name || 'z' WHERE tenant = 1; SELECT wordfilter.warm('people')");
  wait_for_builders($node);
  my $build_count = count_builds($node);
  is(run_sql(format_scoped_query(1)), '{1}', 'after warm');
  is(count_builds($node), $build_count, 'no scope needs a build');
}
run_sql('DELETE FROM people WHERE tenant IS NOT NULL');

# The size of the deleted files that a session's backend has open.
sub count_deleted_bytes {
  my $bytes = 0;
  $bytes += -s for grep { readlink =~ /wordfilter.*\(deleted\)$/ } glob "/proc/$_[0]{pid}/fd/*";
  return $bytes;
}

{
  my @idle = map { open_session($node) } 1 .. 2;
  for my $session (@idle) {
    $session->query_safe($match_query);
    run_bulk_edit();
  }
  my $busy = open_session($node);
  $busy->query_safe("BEGIN ISOLATION LEVEL REPEATABLE READ; $match_query");
  run_bulk_edit(), query_matches($node, 'people') for 1 .. 2;
  is(count_deleted_bytes($_), 0, 'an idle connection holds no deleted image') for @idle;
  cmp_ok(count_deleted_bytes($busy), '>', 0, 'a transaction keeps the image that it uses');
  is($busy->query_safe("$match_query COMMIT"), '1:Ann', 'which stays intact');
  is(count_deleted_bytes($busy), 0, 'until the transaction ends');
  is($_->query_safe($match_query), '1:Ann', 'all connections still match') for @idle, $busy;
  $_->quit for @idle, $busy;
}

# From here on, a build takes far more than 50 ms and little memory, and the image has over 2 MB.
run_sql(q{INSERT INTO people VALUES (-1, NULL, repeat(' ', 1000000));
          INSERT INTO people SELECT -n, NULL, name FROM people, generate_series(2, 120) n WHERE id = -1;
          UPDATE people SET name = repeat(md5(name), 30) WHERE id > 1110});

{
  wait_for_builders($node);
  my $terminator = open_session($node);
  my $build_count = count_builds($node);
  my $caller = send_query(open_session($node), $match_query);
  wait_until(sub { count_builds($node) > $build_count });
  $terminator->query_safe("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'wordfilter builder'");
  is($caller->query_safe(''), '1:Ann', 'a caller gets its result if its worker is terminated');
  $_->quit for $caller, $terminator;
}

# `$fill_disk` and `$free_disk` take the PIDs of the backend and of the postmaster.
sub check_full_disk {
  my ($name, $fill_disk, $free_disk) = @_;
  wait_for_builders($node);
  my $session = open_session($node);
  my @pids = ($session->{pid}, get_postmaster_pid($node));
  run_bulk_edit();
  run_sql('CHECKPOINT');
  unlink list_image_files($node);
  $fill_disk->(@pids);
  my $failure_count = count_in_log($node, 'could not write file');
  $session->query_safe("SET statement_timeout = '50ms'");
  ok(wait_until(sub { my $output = $session->query($match_query); get_last_error($session); $output }),
    "$name: a connection gets its image despite a short timeout");
  is($session->query_safe("RESET statement_timeout; $match_query"), '1:Ann', "$name: matching continues");
  cmp_ok(count_in_log($node, 'could not write file'), '>', $failure_count, "$name: the failure is logged");
  is(scalar list_image_files($node, '*.image'), 0, "$name: the image is private");
  $free_disk->(@pids);
  is($session->query_safe("BEGIN; INSERT INTO people VALUES (2, NULL, 'Bob'); $match_query ROLLBACK"),
    '1:Ann 2:Bob', "$name: edits are applied");
  ok(wait_until(sub { $session->query_safe($match_query); slurp_file("/proc/$session->{pid}/maps") =~ /\.image$/m }),
    "$name: the connection switches to a shared image once there is disk space");
  $session->quit;
}

sub make_file_size_limiter {
  my ($limit) = @_;
  return sub { system_or_bail('prlimit', "--pid=$_", "--fsize=$limit:") for @_ };
}

check_full_disk('read-only directory', sub { chmod 0500, $directory }, sub { chmod 0700, $directory });
check_full_disk('file size limit', make_file_size_limiter(2 << 20), make_file_size_limiter('unlimited'));

done_testing();
