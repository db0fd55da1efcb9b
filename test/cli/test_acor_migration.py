"""The manual's recipe for migrating from ACOR, against a temporary Redis server."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import TIMEOUT, expect_success, run_sql, wait_until

MANUAL = (Path(__file__).parents[2] / "docs/gateway.md").read_text()
RECIPE = next(block for block in MANUAL.split("```") if block.startswith("sh\nredis-cli")).removeprefix("sh")

OLD_LAYOUT = "SADD '{brands}:keyword' 'a, b' 한글"
STALE_OLD_LAYOUT = "SADD '{brands}:keyword' removed"


def make_new_layout(keywords_json):
    return f"HSET '{{brands}}:trie' keywords '{keywords_json}' version 1"


@pytest.fixture
def run_shell(database, tmp_path):
    def run_script(script, password="sesame"):
        use_test_socket = 'redis-cli() { command redis-cli -s redis.sock "$@"; }\n'
        env = {**os.environ, "REDISCLI_AUTH": password}
        command = ["bash", "-c", use_test_socket + script]
        return subprocess.call(command, cwd=tmp_path, env=env, timeout=TIMEOUT)

    server = ["redis-server", "--port", "0", "--unixsocket", "redis.sock", "--requirepass", "sesame"]
    with subprocess.Popen(server, cwd=tmp_path, stdout=subprocess.DEVNULL) as redis:
        try:
            wait_until(lambda: run_script("redis-cli -e PING") == 0)
            yield run_script
        finally:
            redis.terminate()


@pytest.mark.parametrize(
    "commands",
    [
        [OLD_LAYOUT],
        [make_new_layout('["a, b","한글"]')],
        [make_new_layout('["a, b","한글"]'), STALE_OLD_LAYOUT],
        [make_new_layout("[]"), OLD_LAYOUT],
        [make_new_layout("null"), OLD_LAYOUT],
    ],
)
def test_keywords_are_loaded_from_either_layout(run_shell, commands):
    for command in commands:
        assert run_shell(f"redis-cli -e {command}") == 0
    assert run_shell(RECIPE, password="wrong") != 0
    assert run_shell(RECIPE) == 0
    assert expect_success("-name", "brands", "suggest", "") == '{"matches":["a, b","한글"]}\n'


@pytest.mark.parametrize("command", ["PING", make_new_layout("[]"), make_new_layout("not JSON")])
def test_recipe_fails_without_keywords(run_shell, command):
    assert run_shell(f"redis-cli -e {command}") == 0
    assert run_shell(RECIPE) != 0
    assert run_sql("SELECT to_regclass('brands') IS NULL") == ["t"]
