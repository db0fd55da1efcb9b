# An interrupted build of an image or a suggest index does not make the next call ignore cancel requests.
use strict;
use warnings;
use Dictionaries;
use Test::More;
use Time::HiRes 'usleep';

my $node = start_server('main');
$node->safe_psql('postgres', q{
  INSERT INTO wordfilter.names SELECT n, 'Ada ' || md5(n::text) FROM generate_series(1, 200000) n;
  SELECT wordfilter.warm('wordfilter.names');
});
my $query = q{SELECT count(*) FROM suggest_terms('ada', 'wordfilter.names');};

sub wait_for_file {
  my ($pattern) = @_;
  for (1 .. 60_000) {
    return 1 if list_image_files($node, $pattern);
    usleep(2_000);
  }
  return 0;
}

# Runs the query, and interrupts it with `pg_cancel_backend` once the build of a file of this kind has begun.
sub cancel_build {
  my ($session, $canceller, $kind) = @_;
  $session->query_until(qr/started/, "\\echo started\n$query\n");
  wait_for_file("*.????????????????.$kind.*") or die "no $kind is being built";
  $canceller->query_safe("SELECT pg_cancel_backend($session->{pid})");
  return get_last_error($session);
}

my ($session, $canceller) = (open_session($node), open_session($node));
like(cancel_build($session, $canceller, 'suggest'), qr/user request/, 'a caller that waits for the suggest index can be cancelled');
ok(wait_for_file('*.suggest'), 'a worker finishes the index');
is($session->query_safe($query), 10, 'the next call uses it');
$_->quit for $session, $canceller;

$node->append_conf('postgresql.conf', 'max_worker_processes = 0');
$node->restart;
($session, $canceller) = (open_session($node), open_session($node));
for my $kind ('image', 'suggest') {
  for my $attempt (1, 2) {
    like(cancel_build($session, $canceller, $kind), qr/user request/, "without workers, build $attempt of the $kind is cancelled");
    is(scalar list_image_files($node, "*.$kind"), 0, 'before it completes');
  }
  $session->query_safe(q{SELECT wordfilter.warm('wordfilter.names')});
}
$session->query("SET statement_timeout = 100; $query");
get_last_error($session);
is(scalar list_image_files($node, '*.suggest'), 1, 'a short statement_timeout does not prevent the build for ever');
$_->quit for $session, $canceller;

done_testing();
