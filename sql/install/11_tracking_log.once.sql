-- The change log; see docs/tracking.md.

CREATE TABLE wordfilter.change_log (
  dictionary oid NOT NULL,
  xid xid8 NOT NULL,
  ordinal bigint NOT NULL,
  nonce bigint NOT NULL,
  kind "char" NOT NULL,
  floor xid8 NOT NULL,
  key_type oid NOT NULL,
  key bytea NOT NULL,
  PRIMARY KEY (dictionary, xid, ordinal)
) USING heap;
COMMENT ON TABLE wordfilter.change_log IS 'internal: recent changes to dictionaries';

-- A publication FOR ALL TABLES sends the publisher's log, which means nothing here.
CREATE TRIGGER ignore_write BEFORE INSERT OR UPDATE OR DELETE ON wordfilter.change_log
  FOR EACH ROW EXECUTE FUNCTION wordfilter.ignore_write();
ALTER TABLE wordfilter.change_log ENABLE ALWAYS TRIGGER ignore_write;

-- Hides the keys from pg_read_all_data, to which a dictionary's policies still apply.
ALTER TABLE wordfilter.change_log ENABLE ROW LEVEL SECURITY;

-- Default privileges may have taken these from PUBLIC, or given the log to someone.
GRANT EXECUTE ON FUNCTION wordfilter.log_change, wordfilter.registered TO PUBLIC;
DO $$
DECLARE
  grantee pg_catalog.oid;
BEGIN
  FOR grantee IN
    SELECT DISTINCT acl.grantee FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl) acl
    WHERE oid = 'wordfilter.change_log'::pg_catalog.regclass::pg_catalog.oid AND acl.grantee <> relowner
  LOOP
    EXECUTE 'REVOKE ALL ON wordfilter.change_log FROM ' OPERATOR(pg_catalog.||)
      CASE WHEN grantee = 0::pg_catalog.oid THEN 'PUBLIC' ELSE grantee::pg_catalog.regrole::pg_catalog.text END;
  END LOOP;
END
$$;
