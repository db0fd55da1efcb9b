# A backend's private memory stays small, and does not grow with the amount of work.
use strict;
use warnings;
use Dictionaries;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_server('main', 'jit = off');
$node->safe_psql('postgres', q{
  CREATE TABLE people AS SELECT n AS id, 'first' || n % 9973 || ' last' || n AS name FROM generate_series(1, 200000) n;
  CREATE INDEX ON people (id);
  SELECT wordfilter.register('people', 'name', 'id');
  CREATE TABLE plain (term text);
  SELECT wordfilter.create_dictionary('edited', 'words');
});

sub get_private_kb { (slurp_file("/proc/$_[0]{pid}/status") =~ /RssAnon:\s*(\d+)/)[0] }

my @sessions = map { open_session($node) } 1 .. 3;
for my $session (@sessions) {
  my $initial_kb = get_private_kb($session);
  is($session->query_safe(q{SELECT count(*) FROM generate_series(1, 200000, 100) n,
                            find_names('by first' || n % 9973 || ' last' || n, 'people')}), 2000, 'the names are found');
  cmp_ok(get_private_kb($session) - $initial_kb, '<', 4 * 1024, 'with less private memory than the image has');
}
is(scalar list_image_files($node, '*.image'), 1, 'all map one image');

# The whole loop must need no more memory than a tenth of it. Memory is measured before the transaction ends, since
# the commit would free what had leaked into the transaction's contexts.
sub check_no_growth {
  my ($name, $loop) = @_;
  my $session = $sessions[1];
  my @used = map {
    $session->query_safe(qq{
      DO \$\$ DECLARE fraction float := $_; BEGIN
        $loop;
        PERFORM set_config('test.used', substring(pg_read_file('/proc/self/status', 0, 9999), 'RssAnon:\\s*(\\d+)'), false);
      END \$\$;
      SHOW test.used})
  } 0.1, 1;
  cmp_ok($used[1] - $used[0], '<', 512, "no growth over $name");
}

check_no_growth('200,000 calls', q{
  FOR n IN 1..200000 * fraction LOOP ASSERT has_terms('first1 last1', 'people'); END LOOP});
check_no_growth('3,000 errors', q{
  FOR n IN 1..3000 * fraction LOOP
    BEGIN
      PERFORM find_names('first1 last1', 'people');
      PERFORM has_terms('x', 'plain');
      ASSERT false;
    EXCEPTION WHEN wrong_object_type THEN END;
  END LOOP});
check_no_growth('edits, overlays and new images', q{
  FOR n IN 1..1500 * fraction LOOP
    INSERT INTO edited VALUES (n % 50, 'w' || n) ON CONFLICT (id) DO UPDATE SET term = excluded.term;
    COMMIT;
    ASSERT has_terms('w' || n, 'edited');
  END LOOP});

sub check_retained_memory {
  my ($name, $sql) = @_;
  my $session = open_session($node);
  my $initial_kb = get_private_kb($session);
  $session->query_safe($sql);
  $session->query_safe('SELECT 1');
  cmp_ok(get_private_kb($session) - $initial_kb, '<', 16 * 1024, "under 16 MB retained after $name");
  $session->quit;
}

check_retained_memory('a million matches', q{SELECT length(censor(repeat('shit ', 1000000)))});
check_retained_memory('a 6 MB word, inside a transaction', q{BEGIN; SELECT has_terms(repeat('é', 3000000), 'people')});
check_retained_memory('an error', q{
  DO $$ BEGIN PERFORM 1 / (length(censor(repeat('shit ', 1000000))) * 0); EXCEPTION WHEN division_by_zero THEN END $$});
check_retained_memory('a build in the backend', q{
  BEGIN; UPDATE people SET name = name || 'x' WHERE id < 2000; SELECT find_name_ids('x', 'people'); ROLLBACK});
check_retained_memory('many dictionaries with long texts and full overlays', q{
  DO $$ BEGIN
    FOR n IN 1..16 LOOP
      PERFORM wordfilter.warm(wordfilter.create_dictionary('d' || n, include_builtin => true));
      EXECUTE format('INSERT INTO d%s (term) SELECT md5(n::text) FROM generate_series(1, 1000) n', n);
      PERFORM censor(repeat('shit ', 50000), ('d' || n)::regclass);
      COMMIT;
    END LOOP;
  END $$});
$node->safe_psql('postgres', q{
  CREATE ROLE reader;
  GRANT SELECT ON people TO reader;
  ALTER TABLE people ENABLE ROW LEVEL SECURITY;
  CREATE POLICY most ON people USING (id % 10 > 0)});
check_retained_memory('all rows under a policy', q{
  SET ROLE reader;
  SELECT sum(cardinality(find_name_ids('first' || n % 9973 || ' last' || n, 'people'))) FROM generate_series(1, 30000) n});

$_->quit for @sessions;
done_testing();
