"""The gateway's limits on memory and time, over HTTP and gRPC."""

import contextlib
import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from harness import (
    BLOCKED_BACKENDS,
    GRPC_SERVICE,
    PROGRAM_BACKENDS,
    TIMEOUT,
    Gateway,
    expect_error,
    expect_success,
    open_transaction,
    run_sql,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("database")

GZIP_HEADER = ("-H", "Content-Encoding: gzip")
BODY_SIZE = 4_000_000
# Longer than TIMEOUT, so that only a cancellation can end a query in time.
LONG_TIMEOUT = ("--timeout", "3600")


def format_post(path, body):
    return b"POST %s HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (path.encode(), len(body), body)


def count_blocked_queries():
    [count] = run_sql(f"SELECT count(*) {BLOCKED_BACKENDS}")
    return int(count)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"[" * BODY_SIZE, "10000 JSON values"),
        (b'{"a":' * (BODY_SIZE // 5), "10000 JSON values"),
        (b"[" + b'"",' * (BODY_SIZE // 3) + b"0]", "10000 JSON values"),
        (b"{" + b"\n" * BODY_SIZE + b"x", "not valid JSON"),
    ],
    ids=["arrays", "objects", "flat", "line-breaks"],
)
def test_json_parsing_uses_bounded_memory(gateway, body, message):
    initial_memory = gateway.get_peak_memory()
    expect_error(400, message, gateway.curl("/v1/find", *GZIP_HEADER, body=gzip.compress(body)))
    assert gateway.call_grpc("Find", body) == grpc.StatusCode.INVALID_ARGUMENT
    assert gateway.get_peak_memory() - initial_memory < 20 * BODY_SIZE


def test_json_limit_ignores_the_contents_of_strings(gateway):
    gateway.post("add", keyword="a\nb")
    body = json.dumps({"other": [{}], "input": '\\"' + "[{," * 20_000 + "a\nb"}, indent="\t")
    assert gateway.curl("/v1/find", body=body) == (200, {"matches": ["a\nb"]})


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_grpc_decompression_stops_at_the_body_limit(gateway, compression):
    gateway.post("add", keyword="he")
    request = json.dumps({"input": " " * 10_000 + "he"}).encode()
    assert gateway.call_grpc("Find", request, compression=compression) == {"matches": ["he"]}
    initial_memory = gateway.get_peak_memory()
    status = gateway.call_grpc("Find", b" " * 100_000_000, compression=compression)
    assert status == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert gateway.get_peak_memory() - initial_memory < 10 * BODY_SIZE


def test_mask_size_is_limited(gateway):
    mask = "x" * 256
    assert gateway.curl(f"/bad_words?mask={mask}", body="shit")[1]["censored_content"] == mask
    expect_error(400, "limit of 256 bytes", gateway.curl(f"/bad_words?mask={mask}x", body="shit"))


def test_default_response_limit(gateway):
    gateway.post("add", keyword="a")
    initial_memory = gateway.get_peak_memory()
    expect_error(413, "33554432", gateway.curl(f"/bad_words?mask={'x' * 256}", body="shit, " * 100_000))
    assert gateway.get_peak_memory() - initial_memory < 5 * BODY_SIZE
    expect_error(413, "33554432", gateway.post("find", input="a" * 600_000))
    assert gateway.get_peak_memory() - initial_memory < 25 * BODY_SIZE


def test_response_limit_applies_to_every_search():
    keywords = "\n".join(f"a{number}" for number in range(200))
    expect_success("load", "default", "-", "--create", "collection", stdin=keywords)
    with Gateway("--max-response", "2000", "--connections", "1") as gateway:
        for operation, oversized_input in [
            ("find", "a1 " * 200),
            ("find-index", "a1 " * 200),
            ("suggest", "a"),
            ("suggest-index", "a"),
        ]:
            expect_error(413, "--max-response", gateway.post(operation, input=oversized_input))
            method = operation.title().replace("-", "")
            request = json.dumps({"input": oversized_input}).encode()
            assert gateway.call_grpc(method, request) == grpc.StatusCode.RESOURCE_EXHAUSTED
            assert "a199" in gateway.post(operation, input="a199")[1]["matches"]
        expect_error(413, "--max-response", gateway.curl("/bad_words", body="shit " * 50))
        assert gateway.curl("/v1/info") == (200, {"keywords": 200, "nodes": 202})


def test_unread_responses_share_a_memory_budget():
    # Each response is 12 MB, which exceeds the socket buffers: JSON escapes each byte as six, twice.
    request = format_post("/bad_words", b"\x01" * 1_000_000)
    with Gateway("--max-response", "12500000", *LONG_TIMEOUT) as gateway:

        def send_request(sockets):
            connection = sockets.enter_context(gateway.open_socket())
            connection.sendall(request)
            return int(connection.recv(12, socket.MSG_WAITALL).split()[1])

        with contextlib.ExitStack() as sockets:
            assert [send_request(sockets) for _ in range(9)] == [200] * 8 + [503]
            assert gateway.curl("/bad_words", body="shit")[0] == 200
        with contextlib.ExitStack() as sockets:
            wait_until(lambda: send_request(sockets) == 200)


def test_queries_time_out():
    expect_success("add", "a")
    with (
        Gateway("--timeout", "2", "--connections", "1") as gateway,
        gateway.open_channel() as channel,
        open_transaction('LOCK "default", wordfilter.profanity'),
    ):
        expect_error(504, "timed out", gateway.post("find", input="a"))
        expect_error(504, "timed out", gateway.post("add", keyword="b"))
        expect_error(504, "timed out", gateway.curl("/bad_words", body="a"))
        with pytest.raises(grpc.RpcError, match="query timed out") as error:
            channel.unary_unary(GRPC_SERVICE + "Info")(b"", timeout=TIMEOUT)
        assert error.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        assert count_blocked_queries() == 0
    assert expect_success("suggest", "") == '{"matches":["a"]}\n'


def test_abandoned_http_requests_are_cancelled():
    expect_success("add", "a")
    with Gateway(*LONG_TIMEOUT) as gateway, open_transaction('LOCK "default"'):
        with contextlib.ExitStack() as sockets:
            for _ in range(30):
                sockets.enter_context(gateway.open_socket()).sendall(
                    format_post("/v1/find", b'{"input":"a"}')
                )
            wait_until(lambda: count_blocked_queries() == 10)
        assert gateway.curl("/bad_words", body="shit")[1]["bad_words_total"] == 1
        wait_until(lambda: count_blocked_queries() == 0)


def test_abandoned_grpc_calls_are_cancelled():
    expect_success("add", "a")
    with (
        Gateway(*LONG_TIMEOUT) as gateway,
        open_transaction('LOCK "default"'),
        gateway.open_channel() as channel,
    ):
        calls = [channel.unary_unary(GRPC_SERVICE + "Add").future(b'{"keyword":"b"}') for _ in range(30)]
        wait_until(lambda: count_blocked_queries() == 10)
        for call in calls:
            call.cancel()
        assert gateway.curl("/bad_words", body="shit")[1]["bad_words_total"] == 1
        wait_until(lambda: count_blocked_queries() == 0)


def test_slow_query_of_a_connected_client_is_not_cancelled(gateway):
    gateway.post("add", keyword="a")
    with ThreadPoolExecutor(1) as thread, open_transaction('LOCK "default"'):
        response = thread.submit(gateway.post, "find", input="a")
        wait_until(lambda: run_sql(f"SELECT pid {PROGRAM_BACKENDS} AND now() - query_start > '1.5 s'"))
    assert response.result() == (200, {"matches": ["a"]})
