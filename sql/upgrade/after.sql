
-- Changes to tables, privileges and stored settings since 0.2.0.

-- Default privileges or pg_read_all_data must not reveal the keys of users' rows.
ALTER TABLE wordfilter.retag_progress ENABLE ROW LEVEL SECURITY;
