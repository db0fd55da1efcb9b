"""The gateway over HTTP, through curl."""

import contextlib
import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import (
    BLOCKED_BACKENDS,
    PROGRAM_BACKENDS,
    SCENARIO,
    TIMEOUT,
    Gateway,
    expect_error,
    expect_failure,
    expect_success,
    open_transaction,
    run_sql,
    wait_until,
)

OK = (200, {"status": "ok"})


def test_scenario(gateway):
    assert gateway.http.startswith("127.0.0.1:")
    assert gateway.curl("/healthz") == OK
    for operation, request, response in SCENARIO:
        actual = gateway.curl("/v1/info") if operation == "info" else gateway.post(operation, **request)
        assert actual == (200, response), (operation, request)
    assert gateway.curl("/v1/flush", "-X", "POST") == OK


def test_collection_is_shared_with_the_command_line(database):
    with Gateway("-name", "brands") as gateway:
        assert gateway.post("find", input="acme") == (200, {"matches": []})
        expect_success("-name", "brands", "add", "acme")
        assert gateway.post("find", input="acme") == (200, {"matches": ["acme"]})

        run_sql("DROP TABLE brands; CREATE TABLE brands AS SELECT 'acme' AS term")
        expect_error(500, "not a collection", gateway.post("flush"))
        assert run_sql("TABLE brands") == ["acme"]
        run_sql("DROP TABLE brands")
        assert gateway.post("add", keyword="acme") == (200, {"count": 1})


def test_bad_requests(gateway):
    for body, message in [
        ("", "not valid JSON"),
        ("{", "not valid JSON"),
        ("[" * 10_000 + "]" * 10_000, '"keyword"'),
        ('{"input": "a"}', '"keyword"'),
        ('{"keyword": 1}', '"keyword"'),
        ('{"keyword": " "}', "empty"),
        ('{"keyword": "a\\u0000b"}', "NUL"),
        ('{"keyword": "\\ud800"}', "not valid JSON"),
        (b'{"keyword": "\xff"}', "UTF-8"),
    ]:
        expect_error(400, message, gateway.curl("/v1/add", body=body))
    expect_error(400, "UTF-8", gateway.curl("/bad_words", body=b"caf\xe9"))
    for path, method in [
        ("/v1/add", "GET"),
        ("/v1/flush", "GET"),
        ("/v1/flush", "DELETE"),
        ("/v1/find", "PUT"),
        ("/v1/add", "OPTIONS"),
        ("/v1/info", "POST"),
        ("/healthz", "POST"),
        ("/bad_words", "GET"),
    ]:
        expect_error(405, "method not allowed", gateway.curl(path, "-X", method))
    expect_error(404, "not found", gateway.curl("/v1/nothing"))
    expect_error(404, "not found", gateway.curl("/" + "x" * 8000, body="{}"))
    expect_error(414, "too long", gateway.curl("/" + "x" * 9000))
    assert gateway.curl("/v1/info") == (200, {"keywords": 0, "nodes": 1})


def test_the_body_limit(gateway):
    limit = 4 << 20
    assert gateway.curl("/bad_words", body="a " * (limit // 2))[0] == 200
    oversized_body = b"a" * (limit + 1)
    expect_error(413, str(limit), gateway.curl("/bad_words", body=oversized_body))
    expect_error(
        413, str(limit), gateway.curl("/v1/find", "-H", "Transfer-Encoding: chunked", body=oversized_body)
    )
    expect_error(
        413,
        str(limit),
        gateway.curl("/v1/find", "-H", "Content-Encoding: gzip", body=gzip.compress(oversized_body)),
    )


def test_bad_words(gateway):
    text = "é=Sh1t&a+b%20 " + "long " * 2000
    [report] = run_sql(f"SELECT \"Other schema\".profanity_report('{text}')")
    assert json.loads(report)["bad_words_total"] == 1
    for content_type in [
        "",
        "text/plain",
        "application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
    ]:
        response = gateway.curl(
            "/bad_words?censor_character=*", "-H", f"Content-Type: {content_type}", body=text
        )
        assert response == (200, json.loads(report)), content_type
    assert gateway.curl("/bad_words", body="")[1]["bad_words_total"] == 0


def test_censor_character(gateway):
    for parameter, expected_mask in [
        ("%23", "#"),
        ("'", "'"),
        ("%E2%96%88", "█"),
        ("", "*"),
        ("censor_character", "*"),
        ("{censor_character}", "*"),
        ("%FF", "*"),
        ("%00", "*"),
    ]:
        _, report = gateway.curl(f"/bad_words?censor_character={parameter}", "--globoff", body="oh shit")
        assert report["censored_content"] == "oh " + expected_mask * 4, parameter


def test_another_dictionary(database):
    expect_success("load", "custom", "-", "--create", "profanity", stdin="zounds")
    with Gateway("--dictionary", "custom") as gateway:
        assert gateway.curl("/bad_words", body="zounds shit")[1]["censored_content"] == "****** shit"
    assert "does not exist" in expect_failure(1, "serve", "--http", ":0", "--dictionary", "absent")


def test_the_options_of_bad_words(database):
    run_sql("""CREATE TABLE custom (id serial PRIMARY KEY, term text, tenant int);
               SELECT wordfilter.register('custom', 'term', mode => 'profanity', scope_column => 'tenant');
               INSERT INTO custom (term, tenant) VALUES ('zounds', 7);
               SELECT wordfilter.create_dictionary('secret');""")
    with Gateway("-d", "wordfilter.profanity", "-d", "custom") as gateway:
        for query, text, censored in [
            ("min_severity=2", "damn shit", "damn ****"),
            ("dictionary=custom&scope=7", "zounds shit", "****** shit"),
            ("dictionary=custom", "zounds", "zounds"),
            ("format=html&mask=%5Bno+way%5D", "<a title=shit>shit</a>", "<a title=shit>[no way]</a>"),
            ("languages=de,en", "Arschloch, shit", "*********, ****"),
            ("languages=%7Bde%7D&categories=insult&categories=slur", "Arschloch", "*********"),
            ("categories=rude&_=1", "you idiot, shit", "you *****, shit"),
        ]:
            assert gateway.curl(f"/bad_words?{query}", body=text)[1]["censored_content"] == censored, query
        for status, message, query in [
            (403, "does not offer", "dictionary=secret"),
            (400, "1, 2 or 3", "min_severity=1)--"),
            (400, "format", "format=pdf"),
            (400, "language", "languages=xx"),
            (400, "scope", "scope=7"),
            (400, "scope", "dictionary=custom&scope=seven"),
            (400, "NUL", "dictionary=custom&scope=7%00"),
            (400, "twice", "dictionary=custom&scope=7&scope=8"),
            (400, "unknown parameter", "minseverity=2"),
        ]:
            expect_error(status, message, gateway.curl(f"/bad_words?{query}", body="a"))


def test_go_client_conventions(gateway):
    assert gateway.post("add", KeyWord="a") == (200, {"count": 1})
    compressed = gzip.compress(b'{"INPUT": "a"}')
    assert gateway.curl("/v1/find", "-H", "Content-Encoding: gzip", body=compressed) == (
        200,
        {"matches": ["a"]},
    )
    assert expect_success("-debug", "-name", "default", "find", "a") == '{"matches":["a"]}\n'


CHUNKED = b"POST /bad_words HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        (b"GET /", b"x"),
        (b"GET /healthz HTTP/1.1\r\nX: ", b"x"),
        (b"GET /healthz HTTP/1.1\r\n", b"X: x\r\n"),
        (CHUNKED + b"1;", b"x"),
        (CHUNKED + b"0\r\n", b"X: x\r\n"),
    ],
)
def test_no_part_of_a_request_is_read_without_limit(gateway, start, filler):
    before = gateway.get_peak_memory()
    with gateway.open_socket() as connection, connection.makefile("rb") as response:
        connection.sendall(start + filler * (40_000_000 // len(filler)))
        assert response.readline().startswith(b"HTTP/1.1 431")
    assert gateway.get_peak_memory() - before < 10_000_000


def test_the_key_is_checked_before_the_body_is_read(database):
    with Gateway("--api-key", "sesame") as gateway, gateway.open_socket() as connection:
        connection.sendall(b"POST /bad_words HTTP/1.1\r\nContent-Length: 1000\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 401")


@pytest.mark.parametrize(
    "start", [b"", b"GET /hea", b"POST /bad_words HTTP/1.1\r\nContent-Length: 9999\r\n\r\n"]
)
def test_slow_clients_do_not_block_others(database, start):
    with Gateway("--timeout", "3600") as gateway, contextlib.ExitStack() as clients:
        for _ in range(600):
            clients.enter_context(gateway.open_socket()).sendall(start)
        assert gateway.curl("/healthz") == OK
        assert gateway.curl("/bad_words", body="shit")[1]["bad_words_total"] == 1

    # Receiving a byte does not extend the deadline.
    with Gateway("--timeout", "1") as gateway, gateway.open_socket() as connection:
        connection.sendall(start)
        wait_until(lambda: is_closed_after_a_byte(connection))


def is_closed_after_a_byte(connection):
    try:
        connection.sendall(b"x")
    except ConnectionError:
        return True
    return False


def test_pipelining_and_graceful_shutdown(database):
    request = b"POST /v1/add HTTP/1.1\r\nContent-Length: 16\r\n\r\n" + b'{"keyword": "a"}'
    with Gateway() as gateway, gateway.open_socket() as connection, connection.makefile("rb") as responses:
        gateway.post("add", keyword="b")
        connection.sendall(b"HEAD /healthz HTTP/1.1\r\n\r\n" + request)
        assert list(iter(responses.readline, b'{"count":1}\n')).count(b"HTTP/1.1 200 OK\r\n") == 2
        with open_transaction('LOCK "default"'):
            connection.sendall(request)
            wait_until(lambda: run_sql(f"SELECT count(*) {BLOCKED_BACKENDS}") == ["1"])
            gateway.process.terminate()
        assert responses.read().endswith(b'{"count":0}\n')
        gateway.process.wait(TIMEOUT)


def test_api_key(database):
    with Gateway(env={"WORDFILTER_API_KEY": "sesame"}) as gateway:
        for header in ["apikey:", "apikey: sesam", "apikey: sesamesesame", "apikey: Sesame"]:
            expect_error(401, "apikey", gateway.post("add", "-H", header, keyword="a"))
        expect_error(401, "apikey", gateway.curl("/v1/info"))
        expect_error(401, "apikey", gateway.curl("/bad_words", body="a"))
        assert gateway.curl("/healthz") == OK
        headers = ["-H", "APIKEY: sesame", "-H", "Host: gateway.example"]
        assert gateway.post("add", *headers, keyword="a") == (200, {"count": 1})


def test_web_pages_of_other_origins_cannot_write(gateway):
    assert gateway.post("add", "-H", f"Origin: http://{gateway.http}", keyword="a") == (200, {"count": 1})
    for header in [
        "Origin: https://site.example",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
        "Sec-Fetch-Site: cross-site",
    ]:
        for operation, keyword in [("add", "b"), ("remove", "a"), ("flush", "")]:
            expect_error(403, "another origin", gateway.post(operation, "-H", header, keyword=keyword))
    rebinding_headers = ["-H", "Origin: http://site.example", "-H", "Host: site.example"]
    expect_error(403, "loopback", gateway.post("flush", *rebinding_headers))
    assert gateway.post("suggest", "-H", "Host: localhost:1", input="") == (200, {"matches": ["a"]})


def test_the_body_of_a_refused_request_is_not_another_request(gateway):
    gateway.post("add", keyword="a")
    body = b"POST /v1/flush HTTP/1.1\r\nContent-Length: 0\r\n\r\n"
    with gateway.open_socket() as connection, connection.makefile("rb") as response:
        connection.sendall(b"POST /%s HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (b"x" * 9000, len(body)))
        assert response.readline().startswith(b"HTTP/1.1 414")
        connection.sendall(body)
        assert b"Connection: close" in response.read()
    assert gateway.post("find", input="a") == (200, {"matches": ["a"]})


def test_more_clients_than_connections(database):
    with Gateway("--connections", "3") as gateway, ThreadPoolExecutor(16) as threads:
        responses = list(threads.map(lambda n: gateway.post("add", keyword=f"k{n // 4}"), range(64)))
        assert sum(response["count"] for _, response in responses) == 16
        assert run_sql(f"SELECT count(*) BETWEEN 1 AND 3 {PROGRAM_BACKENDS}") == ["t"]


def test_a_port_in_use(gateway):
    assert "cannot listen" in expect_failure(1, "serve", "--http", gateway.http)
    assert "cannot listen" in expect_failure(1, "serve", "--grpc", gateway.grpc)
