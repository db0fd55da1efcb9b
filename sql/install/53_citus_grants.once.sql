-- Default privileges may have taken this from PUBLIC, and each writer to a shard calls it.
GRANT EXECUTE ON FUNCTION wordfilter.links_beside TO PUBLIC;
