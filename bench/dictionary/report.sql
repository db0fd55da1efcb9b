\echo '| Measure | Result |'
\echo '|---|---|'
SELECT format('| %s | %s |', measure, result) FROM (VALUES
  ('First call after a restart, against CREATE INDEX', ratio('first call', 'create index')),
  ('A new connection''s first call, less its second',
   round(best('connection first') - best('connection second'), 1) || ' ms'),
  ('Image', round(best('image') / 1e6, 1) || ' MB'),
  ('Edit and match, against a full build', ratio('first edits', 'first call', 4)),
  ('The longest of those matches', ratio('first edits, longest', 'first call', 3)),
  ('Edit and match after 100,000 edits', ratio('later edits', 'first call', 4)),
  ('The longest of those matches', ratio('later edits, longest', 'first call', 3)),
  ('COPY, against an unregistered table', ratio('copy people', 'copy plain')),
  ('Log records after COPY, and after the edits', best('log after copy') || ', ' || best('log after edits')),
  ('A call on an empty text, beyond a trivial function', round((best('rows true') - best('rows false')) / 2) || ' ns'),
  ('The same in a new transaction, with a new snapshot',
   round((best('transactions true') - best('transactions false')) / 100, 1) || ' µs')
) results (measure, result);
