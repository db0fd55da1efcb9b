# The shared image: one build serves all backends, and killed builders, damaged files and exhausted memory do no harm.
# The server has no background workers, so connections build images themselves.
use strict;
use warnings;
use Dictionaries;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_server('main', join "\n",
  'log_min_messages = debug1', 'restart_after_crash = on', 'remove_temp_files_after_crash = off', 'autovacuum = off',
  'max_worker_processes = 0');
$node->safe_psql('postgres', q{
  CREATE TABLE people (id int PRIMARY KEY, name text);
  -- The image is too large to be checksummed.
  INSERT INTO people SELECT n, repeat(md5(n::text), 30) FROM generate_series(10, 5000) n;
  INSERT INTO people VALUES (1, 'Ann');
  SELECT wordfilter.register('people', 'name');
  -- The build takes long enough to stop its process in the middle, and little memory.
  CREATE TABLE slow (id int, name text);
  INSERT INTO slow VALUES (1, 'Ann'), (2, repeat(' ', 1000000));
  INSERT INTO slow SELECT id, name FROM slow, generate_series(1, 120) WHERE id = 2;
  SELECT wordfilter.register('slow', 'name', 'id');
});
my ($oid, $slow_oid) = map { $node->safe_psql('postgres', "SELECT '$_'::regclass::oid") } qw(people slow);
my $expected = '1:Ann';

sub list_images { list_image_files($node, "*.$oid.*.image") }
sub list_temp_files { list_image_files($node, '*.tmp') }
sub start_match { send_query(open_session($node), format_match_query('slow')) }

sub start_waiter {
  my ($event_type) = @_;
  my $session = start_match();
  wait_for_event($node, $session, $event_type // 'Extension') or die 'the session does not wait';
  return $session;
}

sub start_stopped_builder {
  unlink list_image_files($node, "*.$slow_oid.*");
  my $build_count = count_builds($node);
  my $builder = start_match();
  wait_until(sub { count_builds($node) > $build_count });
  kill 'STOP', $builder->{pid};
  return $builder;
}

{
  my @sessions = (start_stopped_builder(), map { start_waiter() } 1 .. 3);
  my $cancelled = pop @sessions;
  $node->safe_psql('postgres', "SELECT pg_cancel_backend($cancelled->{pid})");
  like(get_last_error($cancelled), qr/canceling statement/, 'the wait for a builder can be cancelled');
  kill 'CONT', $sessions[0]{pid};
  is($_->query_safe(''), $expected, 'a cold connection gets its result') for @sessions;
  is(count_builds($node), 1, 'from one build');
  $_->quit for @sessions, $cancelled;
}

for my $signal (qw(cancel terminate)) {
  my $builder = start_stopped_builder();
  my $waiter = start_waiter();
  my $build_count = count_builds($node);
  $node->safe_psql('postgres', "SELECT pg_${signal}_backend($builder->{pid})");
  kill 'CONT', $builder->{pid};
  is($waiter->query_safe(''), $expected, "a waiter gets its result after pg_${signal}_backend");
  is(count_builds($node), $build_count + 1, 'by taking over');
  is(scalar list_temp_files(), 0, 'and no temporary file is left');
  $waiter->quit;
  $builder->{run}->kill_kill;
}

{
  unlink list_image_files($node, "*.$slow_oid.*");
  my $owner = open_session($node);
  $owner->query_safe("BEGIN; REINDEX INDEX pg_toast.pg_toast_${slow_oid}_index");
  my $blocked = start_waiter('Lock');
  is($owner->query_safe(format_match_query('slow') . 'ROLLBACK'), $expected, 'a lock holder does not wait for the builder that it blocks');
  is($blocked->query_safe(''), $expected, 'and the blocked builder continues');
  $_->quit for $owner, $blocked;
}

{
  my $builder = start_stopped_builder();
  kill 'KILL', $builder->{pid};
  $node->wait_for_log(qr/reinitializing.*ready to accept connections/s);
  $builder->{run}->kill_kill;
  is(query_matches($node, 'slow'), $expected, 'after kill -9 of a builder');
  is(scalar list_temp_files(), 0, 'its temporary file is gone');
}

{
  unlink list_image_files($node, "*.$slow_oid.*");
  my ($timeout_count, $output, $error) = (0);
  # Each attempt uses a new connection, as behind a pooler.
  wait_until(sub {
    (undef, $output, $error) =
      $node->psql('postgres', "LOAD 'wordfilter'; SET statement_timeout = '50ms';" . format_match_query('slow'));
    return $error !~ /statement timeout/ || !++$timeout_count;
  });
  cmp_ok($timeout_count, '>', 0, 'a build exceeds a short timeout');
  is($output . $error, $expected, 'and a later caller succeeds under the same timeout');
}

sub overwrite_bytes {
  my ($path, $offset, $bytes) = @_;
  open my $file, '+<:raw', $path or die "$path: $!";
  seek $file, $offset, 0;
  print $file $bytes;
  close $file;
}

my $reader = open_session($node);
my %damage = (
  'emptied' => sub { truncate $_[0], 0 },
  'truncated' => sub { truncate $_[0], (-s $_[0]) / 2 },
  'extended' => sub { overwrite_bytes($_[0], -s $_[0], 'x' x 100) },
  'overwritten at its start' => sub { overwrite_bytes($_[0], 0, "\xff" x 100) },
  'overwritten inside' => sub { overwrite_bytes($_[0], 200, "\xff" x ((-s $_[0]) - 400)) },
  'deleted' => sub { unlink $_[0] });
my $suggest = "SELECT term FROM suggest_terms('ann', 'people');";
for my $damage_name (sort keys %damage) {
  $reader->query_safe("BEGIN; $suggest");
  $damage{$damage_name}->($_) for list_image_files($node, "*.$oid.*");
  is($node->safe_psql('postgres', format_match_query('people') . $suggest), "$expected\nAnn", "files $damage_name: a new connection");
  is($reader->query_safe(format_match_query('people') . "$suggest COMMIT"), "$expected\nAnn", "files $damage_name: one that had them mapped");
}
$reader->quit;

{
  my $session = open_session($node);
  my $build_count = count_builds($node);
  for my $n (1 .. 20) {
    $session->query_safe("UPDATE people SET name = 'x$n' WHERE id = 1$n; SELECT has_terms('x', 'people')");
  }
  is(count_builds($node), $build_count, 'single edits cause no build');
  for my $n (1 .. 3) {
    $session->query_safe("UPDATE people SET name = 'y$n' || id WHERE id > 3900; SELECT has_terms('x', 'people')");
  }
  is(scalar list_images(), 2, 'of the images that bulk edits supersede, one is kept');
  $session->quit;
}

{
  my $session = open_session($node);
  $session->query_safe(format_match_query('wordfilter.names') . 'SELECT count(*) FROM people');
  unlink list_images();
  system_or_bail('prlimit', "--pid=$session->{pid}", '--as=' . get_tight_memory_limit($session->{pid}) . ':');
  $session->query(format_match_query('people'));
  like(get_last_error($session), qr/out of memory/, 'a lack of memory is an ordinary error');
  is(scalar list_temp_files(), 0, 'which leaves no temporary file');
  system_or_bail('prlimit', "--pid=$session->{pid}", '--as=unlimited:');
  is($session->query_safe(format_match_query('people')), $expected, 'and the connection recovers');
  $session->quit;
}

sub get_tight_memory_limit { (slurp_file("/proc/$_[0]/status") =~ /VmSize:\s*(\d+)/)[0] * 1024 + (2 << 20) }

$node->safe_psql('postgres', "INSERT INTO people VALUES (2, 'Bob')");
my $uncommitted = open_session($node);
$uncommitted->query_safe("BEGIN; UPDATE people SET name = 'Cy' WHERE id < 3000;" . format_match_query('people'));
$node->stop('immediate');
$uncommitted->{run}->kill_kill;
$node->start;
is(scalar list_image_files($node), 0, 'a restart removes the images');
is(query_matches($node, 'people'), '1:Ann 2:Bob', 'after crash recovery');

done_testing();
