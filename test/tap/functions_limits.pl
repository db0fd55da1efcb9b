# On large and awkward input, the matching functions answer cancel requests and give their memory back.
use strict;
use warnings;
use Dictionaries;
use List::Util 'max';
use POSIX qw(sysconf _SC_CLK_TCK);
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes 'usleep';

my $node = start_server('main', 'jit = off');
$node->safe_psql('postgres', q{
  INSERT INTO wordfilter.names SELECT n, 'John Smith' FROM generate_series(1, 2000) n;
  INSERT INTO wordfilter.names VALUES (0, 'Ada');
  SELECT wordfilter.create_dictionary('keywords', 'substring');
  INSERT INTO keywords (term) SELECT repeat('a', n) FROM generate_series(1, 5) n;
});

sub megabytes { (slurp_file("/proc/$_[0]{pid}/status") =~ /$_[1]:\s*(\d+)/)[0] / 1024 }

# Unlike the clock, this doesn't depend on what else the machine does.
sub cpu_seconds {
  my ($user, $system) = (split ' ', slurp_file("/proc/$_[0]{pid}/stat"))[13, 14];
  return ($user + $system) / sysconf(_SC_CLK_TCK);
}

# 20,000 mentions of 2,000 people would be 40 million matches.
my $smiths = q{repeat('John Smith, ', 20000)};
for (["cardinality(find_name_ids($smiths))", 2000],
     ["cardinality(find_name_ids(array_fill('John Smith'::text, '{20000}')))", 2000],
     ["censor($smiths, 'wordfilter.names') = repeat('**********, ', 20000)", 't'],
     ["has_terms($smiths, 'wordfilter.names')", 't'],
     ["profanity_report($smiths, 'wordfilter.names') -> 'bad_words_total'", 20000],
     ["replace_terms($smiths, 'wordfilter.names', '{key}') = repeat('1, ', 20000)", 't']) {
  my ($expression, $value) = @$_;
  my $session = open_session($node);
  is($session->query_safe("SELECT $expression"), $value, $expression);
  cmp_ok(megabytes($session, 'VmHWM'), '<', 64, 'in memory that follows the result');
  $session->quit;
}

for (q{count(censor_words(repeat('oh darn it, ', 1000000), ARRAY['darn', 'w' || n])) FROM generate_series(1, 16) n},
     q{count(censor_words(repeat('darn ', 40000), ARRAY['darn', 'w' || n])) FROM generate_series(1, 64) n},
     q{count(censor_words('darn', ARRAY(SELECT md5(n || '.' || i) FROM generate_series(1, 8000) i))) FROM generate_series(1, 40) n},
     q{octet_length(censor_words('darn', ARRAY(SELECT md5(i::text) FROM generate_series(1, 300000) i)))},
     q{octet_length(censor(repeat('oh shit, ', 5555555)))},
     q{octet_length(censor(repeat('<b>shit</b> ', 1000000), format => 'html'))},
     q{octet_length(censor(repeat(E'**oh**\n\n', 1000000), format => 'markdown'))},
     q{pg_column_size(profanity_report(repeat('oh shit, ', 200000)))}) {
  my $session = open_session($node);
  # Inside a transaction, whose end would hide what is kept until then.
  $session->query_safe("BEGIN; SELECT $_");
  $session->query_safe('SELECT');
  cmp_ok(megabytes($session, 'RssAnon'), '<', 32, "little is kept after $_");
  $session->quit;
}

my $worker = open_session($node);
my $prober = open_session($node);

# A request to log memory contexts is served wherever a cancel would be, but lets the statement go on. So one
# run shows the longest wait in all of its stages.
sub longest_wait {
  my ($query) = @_;
  $worker->query_until(qr/begun/, "\\echo begun\nSELECT $query;\n");
  my $longest = 0;
  my $state;
  do {
    usleep(50_000);
    my ($before, $logged) = (cpu_seconds($worker), -s $node->logfile);
    $state = $prober->query_safe(
      "SELECT state FROM pg_log_backend_memory_contexts($worker->{pid}), pg_stat_activity WHERE pid = $worker->{pid}");
    usleep(5_000) until -s $node->logfile > $logged;
    $longest = max($longest, cpu_seconds($worker) - $before);
  } while ($state eq 'active');
  $worker->query_safe('SELECT');
  return $longest;
}

cmp_ok(longest_wait(q{md5(repeat('0123456789', 30000000))}), '>', 0.1, 'the probe notices a call that never polls');

for (q{octet_length(censor(repeat('sh1t, ', 2000000)))},
     q{octet_length(censor('f' || repeat('u', 20000000) || 'ck'))},
     q{octet_length(censor(repeat('shit, ', 900), mask => repeat('x', 1000000)))},
     q{octet_length(censor(repeat('<b>Ada</b>&amp;', 3000000), 'wordfilter.names', format => 'html'))},
     q{octet_length(censor(repeat(E'[*"Ada"*](a)\n\n', 1000000), 'wordfilter.names', format => 'markdown'))},
     q{has_profanity(repeat('*a [', 4000000), format => 'markdown')},
     q{has_profanity(repeat('BigDay69', 2000000), format => 'identifier')},
     q{cardinality(censor(array_fill('Ada'::text, '{3000000}'), 'wordfilter.names'))},
     q{pg_column_size(censor(to_jsonb(array_fill('Ada'::text, '{3000000}')), 'wordfilter.names'))},
     q{octet_length(censor_words('darn', ARRAY(SELECT left(md5(i::text), 12) FROM generate_series(1, 1000000) i)))},
     q{pg_column_size(profanity_report(repeat('shit, ', 1200000)))},
     q{pg_column_size(profanity_report(repeat('shit, ', 250), mask => repeat('x', 1000000)))},
     q{pg_column_size(profanity_report('A' || repeat(U&'\0301', 10000000) || 'da', 'wordfilter.names'))},
     q{octet_length(replace_terms(repeat('<b>Ada</b> ', 3000000), 'wordfilter.names', '<i>{key}</i>', format => 'html'))},
     q{cardinality(find_name_ids(repeat('John Smith, Ada, ', 1000000)))},
     q{count(*) FROM find_names(repeat('John Smith, ', 1000))},
     q{count(*) FROM find_terms(repeat('a', 500000), 'keywords', overlapping => true)},
     q{count(*) FROM wordfilter.explain(repeat('John Smith, ', 100), 'wordfilter.names')},
     q{count(*) FROM wordfilter.explain('f' || repeat('u', 5000000) || 'ck')},
     q{count(*) FROM suggest_terms(repeat('é', 30000000), 'wordfilter.names')}) {
  cmp_ok(longest_wait($_), '<', 1, "a cancel would be answered within a second: $_");
}
$_->quit for $worker, $prober;

sub refusal_of {
  $node->psql('postgres', $_[0], stderr => \my $error);
  return $error;
}

like(refusal_of("SET statement_timeout = 100; SELECT count(*) FROM find_names($smiths)"), qr/statement timeout/,
  'a cancel ends the statement');
like(refusal_of(q{SELECT censor_words('x', array_fill('a'::text, '{1000001}'))}), qr/array of words is too large/,
  'too many words are refused');
like(refusal_of(q{SELECT censor_words('x', ARRAY[repeat('a', 34000000)])}), qr/array of words is too large/,
  'and so are too many bytes');

done_testing();
