-- Every line of test/cases, through the SQL functions. A line that gives the wrong result is listed.
CREATE TABLE name_cases (line jsonb);
CREATE TABLE censor_cases (line jsonb);
\copy name_cases FROM 'test/cases/find_names.jsonl' (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02')
\copy censor_cases FROM 'test/cases/censor.jsonl' (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02')
SELECT (SELECT count(*) FROM name_cases) AS name_cases, (SELECT count(*) FROM censor_cases) AS censor_cases;

CREATE FUNCTION names_found(line jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    body text := line ->> 'text';
BEGIN
    DELETE FROM wordfilter.names;
    INSERT INTO wordfilter.names SELECT (n ->> 0)::bigint, n ->> 1 FROM jsonb_array_elements(line -> 'names') AS n;
    ASSERT NOT EXISTS (SELECT FROM find_names(body) WHERE substr(body, start, length) <> matched);
    ASSERT find_name_ids(body) = ARRAY(SELECT DISTINCT person_id FROM find_names(body) ORDER BY 1);
    ASSERT has_terms(body, 'wordfilter.names') = EXISTS (SELECT FROM find_names(body));
    RETURN to_jsonb(ARRAY(SELECT jsonb_build_array(person_id, matched) FROM find_names(body)));
END
$$;
SELECT line, found FROM name_cases, names_found(line) AS found WHERE found <> line -> 'expect';

SELECT line, censor(body)
FROM censor_cases, jsonb_extract_path_text(line, 'text') AS body, jsonb_extract_path_text(line, 'expect') AS expect
WHERE censor(body) <> expect
    OR censor(expect) <> expect
    OR has_profanity(body) <> (body <> expect)
    OR profanity_report(body) ->> 'censored_content' <> expect;

DROP FUNCTION names_found;
DROP TABLE name_cases, censor_cases;
TRUNCATE wordfilter.names;
