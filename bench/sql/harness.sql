-- Times statements, and prints ratios as Markdown.
CREATE EXTENSION wordfilter;
\set helpers :sandbox /helpers.so
CREATE FUNCTION cpu_seconds() RETURNS float8 LANGUAGE c AS :'helpers';
CREATE FUNCTION empty_trigger() RETURNS trigger LANGUAGE c AS :'helpers';
CREATE UNLOGGED TABLE lines (source text, number int GENERATED ALWAYS AS IDENTITY, line text);

-- The backend's CPU time, or the time on the clock where workers take part.
CREATE FUNCTION seconds(statement text, by_clock boolean = false) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    clock timestamptz := clock_timestamp();
    cpu float8 := cpu_seconds();
BEGIN
    EXECUTE statement;
    RETURN CASE WHEN by_clock THEN extract(epoch FROM clock_timestamp() - clock) ELSE cpu_seconds() - cpu END;
END
$$;

-- A row of the table: the best of five interleaved runs of each, with `reset` before every one.
CREATE PROCEDURE compare(
    work text, ours text, peer_name text, peer text, target text, reset text = '', by_clock boolean = false,
    INOUT result text = NULL
) LANGUAGE plpgsql AS $$
DECLARE
    our_time float8;
    peer_time float8;
BEGIN
    FOR round IN 1..5 LOOP
        EXECUTE reset;
        COMMIT;
        our_time := least(our_time, seconds(ours, by_clock));
        COMMIT;
        EXECUTE reset;
        COMMIT;
        peer_time := least(peer_time, seconds(peer, by_clock));
        COMMIT;
    END LOOP;
    result := format('| %s | %s | %s | %s | %s | %s |', work, round(our_time::numeric * 1000, 1), peer_name,
        round(peer_time::numeric * 1000, 1), round((our_time / peer_time)::numeric, 3), target);
END
$$;
