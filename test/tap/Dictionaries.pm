# Helpers for the tests of dictionaries on real clusters.
package Dictionaries;

use strict;
use warnings;
use Exporter 'import';
use PostgreSQL::Test::Cluster;
use Test::More;
use Time::HiRes 'usleep';

our @EXPORT = qw(start_server open_session send_query get_last_error format_match_query query_matches list_image_files
  count_in_log count_builds get_postmaster_pid wait_until wait_for_event wait_for_builders check_build_outlives_caller);

# start_server(NAME, SETTINGS, INIT_OPTIONS...) starts a cluster with the extension in `postgres`.
sub start_server {
  my ($name, $settings, @options) = @_;
  my $node = PostgreSQL::Test::Cluster->new($name);
  $node->init(extra => ['--encoding=UTF8', '--no-locale'], @options);
  $node->append_conf('postgresql.conf', "log_statement = none\n" . ($settings // ''));
  $node->start;
  $node->safe_psql('postgres', 'CREATE EXTENSION wordfilter');
  return $node;
}

# Returns a connection that continues after errors, with its backend's {pid}.
sub open_session {
  my ($node, $database) = @_;
  my $session = $node->background_psql($database // 'postgres', on_error_stop => 0);
  $session->{pid} = $session->query_safe('SELECT pg_backend_pid()');
  return $session;
}

# Does not wait for the result, which the session's next query returns.
sub send_query {
  my ($session, $sql) = @_;
  $session->query_until(qr/sent/, "\\echo sent\n$sql\n");
  return $session;
}

sub get_last_error {
  my ($session) = @_;
  my $error = $session->query('\echo :LAST_ERROR_MESSAGE');
  $session->{stderr} = '';
  return $error;
}

# Returns a query for the entries that match a text with five names, formatted as "1:Ann 2:Bob".
sub format_match_query {
  my ($dictionary) = @_;
  return "SELECT coalesce(string_agg(concat(key, ':', term), ' '), '-')
          FROM find_terms('Ann, Bob, Cy, Di, Ed', '$dictionary');";
}

# Runs that query in a new connection.
sub query_matches {
  my ($node, $dictionary, $database) = @_;
  return $node->safe_psql($database // 'postgres', format_match_query($dictionary));
}

sub list_image_files {
  my ($node, $pattern) = @_;
  my @files = glob($node->data_dir . '/base/pgsql_tmp/pgsql_tmp.wordfilter/' . ($pattern // '*'));
  return @files;
}

sub count_in_log {
  my ($node, $pattern) = @_;
  return scalar(() = PostgreSQL::Test::Utils::slurp_file($node->logfile) =~ /$pattern/g);
}

# Needs log_min_messages = debug1.
sub count_builds { return count_in_log($_[0], 'building the image of dictionary') }

sub get_postmaster_pid { return (PostgreSQL::Test::Utils::slurp_file($_[0]->data_dir . '/postmaster.pid') =~ /^(\d+)/)[0] }

# Polls `$condition`, and returns false if it is still false at the test suite's timeout.
sub wait_until {
  my ($condition) = @_;
  my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;
  until ($condition->()) {
    return 0 if time > $deadline;
    usleep(2_000);
  }
  return 1;
}

sub wait_for_event {
  my ($node, $session, $type) = @_;
  my $query = "SELECT wait_event_type FROM pg_stat_activity WHERE pid = $session->{pid}";
  return wait_until(sub { $node->safe_psql('postgres', $query) eq $type });
}

sub wait_for_builders {
  my ($node) = @_;
  wait_until(sub { !list_image_files($node, '*.worker') }) or die 'a build worker is still running';
}

# Cancels `$statement` while it waits for a build worker, and checks that the worker builds the image for the next
# caller. The worker cannot start while the postmaster is stopped, so the result does not depend on the build's duration.
sub check_build_outlives_caller {
  my ($node, $statement, $expected, $name) = @_;
  wait_for_builders($node);
  my $caller = open_session($node);
  my $build_count = count_builds($node);
  kill 'STOP', get_postmaster_pid($node);
  send_query($caller, $statement);
  wait_until(sub { list_image_files($node, '*.worker') });
  kill 'INT', $caller->{pid};
  like(get_last_error($caller), qr/canceling statement/, "$name: the caller can be cancelled");
  kill 'CONT', get_postmaster_pid($node);
  $caller->quit;

  wait_for_builders($node);
  is(count_builds($node), $build_count + 1, "$name: the worker builds the image");
  is($node->safe_psql('postgres', $statement), $expected, "$name: the next caller gets its result");
  is(count_builds($node), $build_count + 1, "$name: without another build");
}

1;
