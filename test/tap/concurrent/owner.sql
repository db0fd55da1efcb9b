-- A pgbench script: occasional DDL and maintenance by the tables' owner.
\set choice random(1, 4)
\if :choice = 1
  TRUNCATE keyed;
\elif :choice = 2
  VACUUM FULL keyless;
\elif :choice = 3
  SELECT wordfilter.register('keyed', 'term', 'id');
\else
  VACUUM keyed, scoped, scoped_unindexed, partitioned, wordfilter.change_log;
\endif
