-- Reads the two files into the tables people and new_articles. None of this is particular to wordfilter.

-- A file is read whole, since COPY would take backslashes, tabs and quotes for syntax.
CREATE FUNCTION pg_temp.lines_of(file oid, file_name text) RETURNS TABLE (line text, number bigint)
LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT * FROM string_to_table(
        replace(replace(ltrim(convert_from(lo_get(file), 'UTF8'), U&'\FEFF'), E'\r\n', E'\n'), E'\r', E'\n'), E'\n'
    ) WITH ORDINALITY AS lines (line, number)
    WHERE lines.line !~ '^[\s,;|"]*$';
    IF NOT FOUND THEN
        RAISE '% is empty', file_name;
    END IF;
EXCEPTION WHEN character_not_in_repertoire THEN
    RAISE '% is not UTF-8 text', file_name USING DETAIL = SQLERRM, HINT = 'Save it as UTF-8, or convert it with iconv.';
END
$$;

\lo_import :articles_file
CREATE TEMP TABLE new_articles AS SELECT number AS id, line AS body FROM pg_temp.lines_of(:LASTOID, :'articles_file');
\lo_import :names_file
CREATE TEMP TABLE name_lines AS SELECT * FROM pg_temp.lines_of(:LASTOID, :'names_file');

-- A person may have several names, so the ID is not unique.
CREATE TABLE people (id bigint, name text);

-- The file is CSV if one of its first lines is a header with "name" in it, or if most start with a number.
CREATE PROCEDURE pg_temp.load_people(file_name text, csv_file text) LANGUAGE plpgsql AS $$
DECLARE
    numbered CONSTANT text := '^\s*"?\d[\d.eE+]*"?\s*([,;|\t])';
    first_line bigint;
    separator text;
    header text[];
    skipped text;
    problem text;
BEGIN
    CREATE TEMP TABLE head AS SELECT * FROM name_lines ORDER BY number LIMIT 20;
    SELECT number + 1, coalesce(substring(line FROM '[,;|\t]'), E'\x01'), fields INTO first_line, separator, header
    FROM head, regexp_split_to_array(btrim(lower(line), ' "'), '[ "]*[,;|\t][ "]*') AS fields
    WHERE 'name' = ANY (fields) ORDER BY number LIMIT 1;
    IF NOT FOUND THEN
        SELECT min(number), mode() WITHIN GROUP (ORDER BY mark),
            '{id,name}' || array_fill(text '', ARRAY[min(cardinality(string_to_array(line, mark))) - 2])
        INTO first_line, separator, header
        FROM head, substring(line FROM numbered) AS mark
        WHERE mark IS NOT NULL HAVING count(*) * 2 >= (SELECT count(*) FROM head);
    END IF;
    skipped := (SELECT string_agg(line, E'\n' ORDER BY number) FROM head WHERE number < first_line);
    IF skipped <> 'id,name' THEN
        RAISE NOTICE 'taken as the header of %: %', file_name, skipped;
    END IF;
    IF coalesce(cardinality(header), 1) = 1 THEN
        INSERT INTO people SELECT number, btrim(line) FROM name_lines WHERE number >= coalesce(first_line, 1);
        RETURN;
    END IF;

    EXECUTE format('CREATE TEMP TABLE fields (number serial, %s)',
        (SELECT string_agg(format('f%s text', i), ', ') FROM generate_subscripts(header, 1) AS i));
    EXECUTE format(
        $copy$COPY (SELECT line FROM name_lines WHERE number >= %s) TO %L (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02')$copy$,
        first_line, csv_file);
    EXECUTE format('COPY fields (%s) FROM %L (FORMAT csv, DELIMITER %L)',
        (SELECT string_agg('f' || i, ', ') FROM generate_subscripts(header, 1) AS i), csv_file, separator);
    EXECUTE format('INSERT INTO people SELECT %s::bigint, btrim(f%s) FROM fields',
        coalesce('f' || array_position(header, 'id'), 'number'), array_position(header, 'name'));
EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS problem = PG_EXCEPTION_CONTEXT;
    RAISE 'cannot read % as CSV: %', file_name, SQLERRM USING
        DETAIL = coalesce('The line is ' || substring(problem FROM '^COPY fields, line \d+: ([^\n]*)'), 'IDs must be integers.'),
        HINT = 'Give each line an integer ID and a name, and put quotes around a name that has the separator in it.';
END
$$;
CALL pg_temp.load_people(:'names_file', :'csv_file');
CREATE INDEX ON people (id);
ANALYZE people;
