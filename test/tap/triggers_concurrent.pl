# Tagging while another connection edits articles, renames a column or cancels retag.
use strict;
use warnings;
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('concurrent');
$node->init;
$node->append_conf('postgresql.conf', 'max_prepared_transactions = 1');
$node->start;
local @ENV{qw(PGHOST PGPORT PGDATABASE)} = ($node->host, $node->port, 'postgres');

sub run_sql { return $node->safe_psql('postgres', shift); }

# A prepared transaction holds its locks until it is told to commit.
sub prepare_transaction { return run_sql("BEGIN; $_[0]; PREPARE TRANSACTION 'held'"); }
sub commit_prepared { return run_sql(q{COMMIT PREPARED 'held'}); }

run_sql(q{
  CREATE EXTENSION wordfilter;
  INSERT INTO wordfilter.names VALUES (1, 'Ann Lee'), (2, 'Bob Ray');
  CREATE TABLE articles (id int PRIMARY KEY, body text);
  INSERT INTO articles SELECT generate_series(1, 10), 'Ann Lee';
  CREATE TABLE links (article_id int, person_id int);
  CREATE INDEX ON links (article_id);
  SELECT wordfilter.auto_tag('articles', 'body', 'links');
});
my $links = q{SELECT string_agg(link::text, '' ORDER BY link) FROM links AS link};

# Returns once psql waits for a lock.
sub start_blocked_session {
  my ($errors, @commands) = @_;
  my $session = IPC::Run::start(['psql', '-X', '-q', map { ('-c', $_) } @commands], '2>', $errors,
    IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
  $node->poll_query_until('postgres', q{SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'})
    or die 'nothing is waiting';
  return $session;
}

sub start_retag { return start_blocked_session(shift, q{CALL wordfilter.retag('articles', batch_size => 3)}); }

prepare_transaction(q{UPDATE articles SET body = 'Bob Ray' WHERE id = 8});
my $retag = start_retag(\my $cancelled);
is(run_sql($links), '(1,1)(2,1)(3,1)(4,1)(5,1)(6,1)', 'others see each batch as it is committed');
run_sql(q{SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event_type = 'Lock'});
$retag->finish;
like($cancelled, qr/canceling statement/, 'retag can be cancelled');

$node->restart;
run_sql('DELETE FROM links WHERE article_id = 1');
$retag = start_retag(\my $resumed);
commit_prepared();
$retag->finish;
like($resumed, qr/articles read: 4,/, 'after a restart it resumes');
is(run_sql($links), '(2,1)(3,1)(4,1)(5,1)(6,1)(7,1)(8,2)(9,1)(10,1)', 'an edit that it waited for has only its new link');

# The writer has the old name in its cache, and waits for the links table.
my $writer = start_blocked_session(
  \my $errors,
  'DELETE FROM articles',
  q{\! psql -X -q -c "BEGIN; ALTER TABLE links RENAME person_id TO who; PREPARE TRANSACTION 'held'"},
  q{INSERT INTO articles VALUES (1, 'Bob Ray')});
commit_prepared();
$writer->finish;
is($errors, '', 'a write that waited for a rename succeeds');
is(run_sql($links), '(1,2)', 'and is tagged');

done_testing();
