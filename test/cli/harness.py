"""Helpers that run wordfilter, psql and curl."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time

import grpc

TIMEOUT = 60
GRPC_SERVICE = "/acor.server.v1.Acor/"
PROGRAM_BACKENDS = (
    "FROM pg_stat_activity WHERE application_name = 'wordfilter' AND datname = current_database()"
)
BLOCKED_BACKENDS = f"{PROGRAM_BACKENDS} AND wait_event_type = 'Lock'"


def run_program(*arguments, stdin=b"", env=None, cwd=None):
    """Runs wordfilter, and returns its exit code, standard output and standard error."""
    result = subprocess.run(
        ["wordfilter", *arguments],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=TIMEOUT,
        check=False,
    )
    return result.returncode, result.stdout.decode(), result.stderr.decode()


def expect_success(*arguments, **options):
    code, output, stderr = run_program(*arguments, **options)
    assert code == 0, stderr
    return output


def expect_failure(expected_code, *arguments, **options):
    code, output, stderr = run_program(*arguments, **options)
    assert (code, output) == (expected_code, ""), stderr
    return stderr


def expect_error(expected_status, message, result):
    """Checks the result of Gateway.curl."""
    status, response = result
    assert status == expected_status, response
    assert list(response) == ["error", "message"]
    assert response["message"] == response["error"]
    assert message in response["error"]


def run_sql(script, *options):
    """Returns the rows that psql prints, with | between the columns."""
    result = subprocess.run(
        ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", *options],
        input=script.encode(),
        capture_output=True,
        env={**os.environ, "PGCLIENTENCODING": "UTF8"},
        timeout=TIMEOUT,
        check=False,
    )
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode().splitlines()


@contextlib.contextmanager
def open_transaction(script):
    """Holds the script's locks, and commits on exit."""
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as psql:
        print(f"BEGIN; {script}; SELECT 'ready';", file=psql.stdin, flush=True)
        assert psql.stdout.readline() == "ready\n"
        yield
        print("COMMIT;", file=psql.stdin)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


class Gateway:
    """`wordfilter serve` on ephemeral loopback ports."""

    def __init__(self, *arguments, env=None):
        self.log = tempfile.NamedTemporaryFile("r")  # noqa: SIM115 - closed on exit
        command = ["wordfilter", "serve", "--http", ":0", "--grpc", ":0", *arguments]
        self.process = subprocess.Popen(command, stderr=self.log, env={**os.environ, **(env or {})})
        wait_until(lambda: len(self.read_log()) >= 2 or self.process.poll() is not None)
        assert self.process.poll() is None, self.read_log()
        self.http, self.grpc = (line.split()[-1] for line in self.read_log()[:2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.wait(TIMEOUT) == 0
        self.log.close()

    def read_log(self):
        with open(self.log.name) as log:
            return log.read().splitlines()

    def get_peak_memory(self):
        with open(f"/proc/{self.process.pid}/status") as status:
            return next(int(line.split()[1]) << 10 for line in status if line.startswith("VmHWM"))

    def open_socket(self):
        host, port = self.http.split(":")
        return socket.create_connection((host, int(port)), TIMEOUT)

    def open_channel(self):
        return grpc.insecure_channel(self.grpc, [("grpc.enable_http_proxy", 0)])

    def call_grpc(self, method, request, **options):
        """Returns the parsed response, or the status code of an error."""
        with self.open_channel() as channel:
            try:
                return json.loads(
                    channel.unary_unary(GRPC_SERVICE + method)(request, timeout=TIMEOUT, **options)
                )
            except grpc.RpcError as error:
                return error.code()

    def curl(self, path, *options, body=None):
        """Returns the status and the parsed response."""
        command = ["curl", "-qsS", "--noproxy", "*", "-w", "%{http_code} %{content_type}", *options]
        if body is not None:
            command += ["--data-binary", "@-"]
        result = subprocess.run(
            [*command, f"http://{self.http}{path}"],
            input=body.encode() if isinstance(body, str) else body,
            capture_output=True,
            timeout=TIMEOUT,
            check=True,
        )
        response, _, trailer = result.stdout.decode().rpartition("\n")
        status, content_type = trailer.split()
        assert content_type == "application/json"
        return int(status), json.loads(response)

    def post(self, operation, *options, **fields):
        return self.curl(f"/v1/{operation}", *options, body=json.dumps(fields))


# Operation, request and expected response. The command line, HTTP and gRPC all run this sequence.
SCENARIO = [
    ("info", {}, {"keywords": 0, "nodes": 1}),
    ("find", {"input": "he"}, {"matches": []}),
    ("find-index", {"input": "he"}, {"matches": {}}),
    ("suggest", {"input": "h"}, {"matches": []}),
    ("remove", {"keyword": "he"}, {"count": 0}),
    ("flush", {}, {"status": "ok"}),
    ("add", {"keyword": "he"}, {"count": 1}),
    ("add", {"keyword": " HE\t"}, {"count": 0}),
    ("add", {"keyword": "Him"}, {"count": 1}),
    ("find", {"input": "he is him"}, {"matches": ["he", "him"]}),
    ("find", {"input": "HIM"}, {"matches": ["him"]}),
    ("find", {"input": ""}, {"matches": []}),
    ("find-index", {"input": "he is him"}, {"matches": {"he": [0], "him": [6]}}),
    ("suggest", {"input": "h"}, {"matches": ["he", "him"]}),
    ("suggest", {"input": ""}, {"matches": ["he", "him"]}),
    ("suggest", {"input": "x"}, {"matches": []}),
    ("suggest-index", {"input": "h"}, {"matches": {"he": [0], "him": [0]}}),
    ("info", {}, {"keywords": 2, "nodes": 5}),
    ("add", {"keyword": "ushers"}, {"count": 1}),
    ("add", {"keyword": "she"}, {"count": 1}),
    ("find", {"input": "ushers, he"}, {"matches": ["she", "he", "ushers", "he"]}),
    ("find-index", {"input": "ushers, he"}, {"matches": {"he": [2, 8], "she": [1], "ushers": [0]}}),
    ("remove", {"keyword": "SHE"}, {"count": 1}),
    ("remove", {"keyword": "she"}, {"count": 0}),
    ("find", {"input": "she"}, {"matches": ["he"]}),
    ("flush", {}, {"status": "ok"}),
    ("add", {"keyword": "한글"}, {"count": 1}),
    ("add", {"keyword": "한국"}, {"count": 1}),
    ("find-index", {"input": "가한글 😀한국 he"}, {"matches": {"한국": [5], "한글": [1]}}),
    ("info", {}, {"keywords": 2, "nodes": 4}),
]
