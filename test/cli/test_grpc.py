"""The gateway over gRPC, through the gRPC project's Python client."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import grpc
from harness import GRPC_SERVICE, SCENARIO, TIMEOUT, Gateway, run_sql


def test_scenario(gateway):
    for operation, request, response in SCENARIO:
        method = operation.title().replace("-", "")
        assert gateway.call_grpc(method, json.dumps(request).encode()) == response, (method, request)


def test_scenario_with_a_generated_client(gateway, tmp_path, monkeypatch):
    docs = Path(__file__).parents[2] / "docs"
    outputs = [f"--python_out={tmp_path}", f"--grpc_python_out={tmp_path}"]
    subprocess.check_call([sys.executable, "-m", "grpc_tools.protoc", f"-I{docs}", *outputs, "acor.proto"])
    monkeypatch.syspath_prepend(tmp_path)
    messages, service = import_module("acor_pb2"), import_module("acor_pb2_grpc")
    message_types = {"keyword": messages.Keyword, "input": messages.Text, None: messages.Nothing}

    with gateway.open_channel() as channel:
        client = service.AcorStub(channel)
        # The last is a message whose first bytes are a line feed and a brace.
        for operation, request, response in [*SCENARIO, ("add", {"keyword": "x" * 123}, {"count": 1})]:
            method = getattr(client, operation.title().replace("-", ""))
            actual = method(message_types[next(iter(request), None)](**request), timeout=TIMEOUT)
            if operation.endswith("-index"):
                assert {key: list(value.positions) for key, value in actual.matches.items()} == response[
                    "matches"
                ]
            else:
                assert actual == type(actual)(**response), (operation, request)


def test_the_content_type_of_acors_codec(gateway):
    def frame_message(message):
        return b"\0" + len(message).to_bytes(4, "big") + message

    command = [
        "curl",
        "-qsS",
        "--noproxy",
        "*",
        "--http2-prior-knowledge",
        "--data-binary",
        "@-",
        "-H",
        "TE: trailers",
        "-H",
        "Content-Type: application/grpc+acor-json",
        f"http://{gateway.grpc}{GRPC_SERVICE}Add",
    ]
    response = subprocess.check_output(command, input=frame_message(b'{"keyword":"he"}'), timeout=TIMEOUT)
    assert response == frame_message(b'{"count":1}')


def test_errors(database):
    with Gateway("--max-body", "100") as gateway:
        for request in [b"{", b"\n\x01\xff", b"\n\x09short", b'{"input": 1}', b'{"input": "\xff"}']:
            assert gateway.call_grpc("Find", request) == grpc.StatusCode.INVALID_ARGUMENT
        assert gateway.call_grpc("Find", b" " * 101) == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert gateway.call_grpc("Nothing", b"{}") == grpc.StatusCode.UNIMPLEMENTED
        run_sql('CREATE TABLE "default" ()')
        assert gateway.call_grpc("Flush", b"{}") == grpc.StatusCode.INTERNAL


def test_api_key(database):
    with Gateway("--api-key", "sesame") as gateway:
        assert gateway.call_grpc("Info", b"{}") == grpc.StatusCode.UNAUTHENTICATED
        assert (
            gateway.call_grpc("Info", b"{}", metadata=[("apikey", "wrong")])
            == grpc.StatusCode.UNAUTHENTICATED
        )
        assert gateway.call_grpc("Info", b"{}", metadata=[("apikey", "sesame")]) == {
            "keywords": 0,
            "nodes": 1,
        }
