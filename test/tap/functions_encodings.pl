# The functions and triggers in databases that are not UTF-8.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('encodings');
$node->init(extra => ['--encoding=UTF8', '--no-locale']);
$node->start;
local $ENV{PGCLIENTENCODING} = 'UTF8';

# Each has a name, that name as a text spells it, and a mask of one character.
for (
  ['LATIN1', 'José Núñez', 'JOSÉ NÚÑEZ', '×'],
  ['WIN1256', 'عادل إمام', 'عادل امام', '؟'],
  ['EUC_JP', '村上春樹', '村上春樹', '■'],
  ['SQL_ASCII', 'José Núñez', 'JOSÉ NÚÑEZ', '×'])
{
  my ($encoding, $name, $spelled, $mask) = @$_;
  my $database = lc $encoding;
  my $sql = sub { $node->safe_psql($database, shift) };
  my $body = "$mask$mask, $spelled, sh1t";
  my $censored = "$mask$mask, $spelled, " . $mask x 4;
  $node->safe_psql('postgres', "CREATE DATABASE $database ENCODING '$encoding' TEMPLATE template0");
  $sql->(qq{
    CREATE EXTENSION wordfilter;
    INSERT INTO wordfilter.names VALUES (1, '$name');
    CREATE TABLE people (code text PRIMARY KEY, name text, category text);
    INSERT INTO people VALUES ('$mask', '$name', '$mask');
    SELECT wordfilter.register('people', 'name');
    CREATE TABLE articles (id int PRIMARY KEY, "$mask" text, nick text, report jsonb);
    CREATE TABLE links (article_id int, person_id text, PRIMARY KEY (article_id, person_id));
    SELECT wordfilter.auto_tag('articles', '$mask', 'links', 'people');
    SELECT wordfilter.auto_censor('articles', '$mask', mask => '$mask', report_column => 'report');
    SELECT wordfilter.auto_censor('articles', 'nick', 'reject', 'people');
  });

  is($sql->("SELECT censor(repeat('$body ', 100000), mask => '$mask') = repeat('$censored ', 100000)"), 't',
    "$encoding: a text that is converted in pieces");
  is($sql->("SELECT name, matched, substr('$body', start, length) FROM find_names('$body')"),
    "$name|$spelled|$spelled", "$encoding: find_names");
  is($sql->("SELECT key, term, category FROM find_terms('$body', 'people')"), "$mask|$name|$mask", "$encoding: find_terms");
  is($sql->("SELECT key, term FROM suggest_terms('$spelled', 'people')"), "$mask|$name", "$encoding: suggest_terms");
  is($sql->("SELECT censor('$body', mask => '$mask')"), $censored, "$encoding: censor");
  is($sql->("SELECT substr('$body', start, length) = word FROM misspelled('$body', (SELECT bloom_words_agg('x'))) ORDER BY start DESC LIMIT 1"),
    't', "$encoding: misspelled");
  is($sql->("SELECT censor_words('$body', ARRAY['$name'], '')"), "$mask$mask, , sh1t", "$encoding: censor_words");
  is( $sql->(qq{
        SELECT report ->> 'content', word ->> 'word', substr('$body', (word -> 'start')::int + 1)
        FROM profanity_report('$body', 'people') AS report, jsonb_array_elements(report -> 'bad_words_list') AS word
      }),
    "$body|$name|$spelled, sh1t", "$encoding: profanity_report");
  is( $sql->(qq{
        INSERT INTO articles VALUES (1, '$body');
        SELECT "$mask", report #>> '{$mask,censored_content}', person_id FROM articles, links
      }),
    "$censored|$censored|$mask", "$encoding: triggers");
  my (undef, undef, $error) = $node->psql($database, "INSERT INTO articles (id, nick) VALUES (2, '$body')");
  like($error, qr/The text contains "\Q$spelled\E"/, "$encoding: a rejection quotes the words");
}

# These encodings have no soft hyphen, and no character for the emoji.
$node->safe_psql('postgres', "CREATE DATABASE koi8r ENCODING 'KOI8R' TEMPLATE template0");
$node->safe_psql('koi8r', 'CREATE EXTENSION wordfilter');
for my $database ('euc_jp', 'koi8r') {
  my $sql = sub { $node->safe_psql($database, shift) };
  $sql->(q{SELECT wordfilter.create_dictionary('keywords', 'substring'); INSERT INTO keywords (term) VALUES ('shit')});
  is($sql->(q{SELECT censor('ж**shit**ж', 'keywords', mask => '#', keep => 3, format => 'markdown')}),
    'ж**shi&shy;\#&shy;**&#1078;', "$database: a padded mask in Markdown");
  is($sql->(q{SELECT replace_terms('!shit \shit', 'wordfilter.profanity', '[{term}](/)', format => 'markdown')}),
    '!&shy;[shit](/) \\\\[shit](/)', "$database: a padded template in Markdown");
  is($sql->(q{SELECT term, matched FROM find_terms('&#x1F595;', 'wordfilter.profanity', format => 'html', categories => '{all}')}),
    '&#128405;|&#x1F595;', "$database: a built-in entry that the encoding lacks");
  is($sql->(q{SELECT profanity_report('&#x1F595;', format => 'html', categories => '{all}') #>> '{bad_words_list,0,word}'}),
    '&#128405;', "$database: the same in a report");
  my (undef, undef, $error) = $node->psql($database, q{
    CREATE TABLE pages (body text);
    SELECT wordfilter.auto_censor('pages', 'body', 'reject', format => 'html');
    INSERT INTO pages VALUES ('sh&shy;it');
  });
  like($error, qr/contains words that are not allowed/, "$database: a rejection of a decoded character");
}

# The text has every character of rows 4 to 11, with the 25 that convert to two code points, and then the
# two code points of one of those as separate characters.
$node->safe_psql('postgres', "CREATE DATABASE jis ENCODING 'EUC_JIS_2004' TEMPLATE template0");
$node->safe_psql('jis', q{
  CREATE EXTENSION wordfilter;
  CREATE TABLE texts (body text);
  INSERT INTO texts VALUES ('');
  DO $$
  DECLARE item text;
  BEGIN
    FOR code IN x'A4A1'::int .. x'ABFE'::int LOOP
      BEGIN
        item := convert_from(decode(to_hex(code), 'hex'), 'EUC_JIS_2004');
        PERFORM convert_to(item, 'UTF8');
        UPDATE texts SET body = body || item || ' ';
      EXCEPTION WHEN data_exception THEN NULL;
      END;
    END LOOP;
  END $$;
  UPDATE texts SET body = body || convert_from('\xa9dcabdc', 'EUC_JIS_2004') || ' shit';
});
is( $node->safe_psql('jis', q{
      SELECT substr(body, start, length) FROM texts, find_terms(body, 'wordfilter.profanity');
      SELECT substr(body, start, length) FROM texts, wordfilter.explain(body) WHERE kept;
      SELECT substr(body, (profanity_report(ARRAY[body]) #>> '{bad_words_list,0,start}')::int + 1) FROM texts;
      SELECT substr(body, max(start)) FROM texts, misspelled(body, (SELECT bloom_words_agg('x'))) GROUP BY body;
    }),
  "shit\nshit\nshit\nshit", 'EUC_JIS_2004: positions after combined characters');
is($node->safe_psql('jis', q{SELECT censor(repeat('か゚', 100000) || ' shit') = repeat('か゚', 100000) || ' ****'}),
  't', 'EUC_JIS_2004: no chunk splits a combined character');

my (undef, undef, $error) = $node->psql('sql_ascii', q{SELECT censor(E'caf\351')});
like($error, qr/invalid byte sequence for encoding "UTF8"/, 'SQL_ASCII: other bytes are an error');

done_testing();
