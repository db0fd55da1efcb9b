CREATE TABLE wordfilter.retag_progress (
    trigger_id oid,
    arguments bigint,          -- a hash of the call's
    last_key text[] NOT NULL,  -- a fingerprint of the dictionary, then the key, unless this trigger's rule is done
    PRIMARY KEY (trigger_id, arguments)
);
COMMENT ON TABLE wordfilter.retag_progress IS 'internal: how far each unfinished retag or recensor has come';

-- Default privileges or pg_read_all_data must not reveal the keys of users' rows.
ALTER TABLE wordfilter.retag_progress ENABLE ROW LEVEL SECURITY;
