# Simultaneous random writers and readers, on a primary and its standby. Each match must equal a plain query
# in the same snapshot, with the same scope and policies.
# READS and SEED in the environment select a longer or a different run.
use strict;
use warnings;
use Dictionaries;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $min_read_count = $ENV{READS} // 1000;
my $seed = $ENV{SEED} // 1;
my $script_directory = 'test/tap/concurrent';

my $primary = start_server('primary', join("\n",
  'max_prepared_transactions = 10', 'max_connections = 20', 'shared_buffers = 32MB', 'jit = off',
  'statement_timeout = 2min', 'deadlock_timeout = 50ms', 'hot_standby_feedback = on', 'max_standby_streaming_delay = -1'), allows_streaming => 1);
$primary->safe_psql('postgres', slurp_file("$script_directory/setup.sql"));
$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

sub start_pgbench {
  my ($node, $clients, @scripts) = @_;
  my %run = (name => $node->name . " with seed $seed");
  $run{process} = IPC::Run::start(
    ['pgbench', '--no-vacuum', '--failures-detailed', "--client=$clients", '--transactions=50', '--random-seed=' . $seed++,
      (map { "--file=$script_directory/$_" } @scripts), $node->connstr('postgres')], '>', \$run{output}, '2>', \$run{errors});
  return \%run;
}

my $read_count = 0;
while ($read_count < $min_read_count) {
  my @runs = (start_pgbench($primary, 6, 'writer.sql@60', 'reader.sql@40', 'owner.sql@1'), start_pgbench($standby, 2, 'reader.sql'));
  for my $run (@runs) {
    ok($run->{process}->finish, "no difference on the $run->{name}") or BAIL_OUT($run->{errors});
  }
  like($runs[0]{output}, qr/^number of deadlock failures: 0 /m, 'no deadlock');
  $read_count = $primary->safe_psql('postgres', 'SELECT last_value FROM reads');
}
diag("$read_count reads on the primary") if $ENV{READS};

cmp_ok($primary->safe_psql('postgres', 'SELECT count(*) FROM wordfilter.change_log'), '<', 5 * 2048, 'the log is short');
cmp_ok(scalar list_image_files($_), '<=', 5 * 8, 'few images on the ' . $_->name) for $primary, $standby;

done_testing();
