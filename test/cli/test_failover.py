"""A running gateway during server failures and failover."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import (
    BLOCKED_BACKENDS,
    PROGRAM_BACKENDS,
    TIMEOUT,
    Gateway,
    open_transaction,
    run_sql,
    wait_until,
)

SANDBOX = Path(os.environ["SANDBOX"])
LIBRARY = Path(__file__).resolve().parents[2] / "scripts/lib/sandbox.sh"


def run_as_server_user(*command):
    script = ["bash", "-c", 'source "$0" && as_server_user "$@"', LIBRARY, *command]
    subprocess.run(script, cwd=SANDBOX, check=True, timeout=TIMEOUT)


class Server:
    """A copy of the server on the port `source`, with a socket in the sandbox."""

    def __init__(self, port, source_port, *backup_options):
        self.port = port
        self.data_directory = SANDBOX / f"data{port}"
        run_as_server_user(
            "pg_basebackup",
            "-D",
            self.data_directory,
            "-p",
            source_port,
            "-c",
            "fast",
            "--no-sync",
            *backup_options,
        )
        self.run_pg_ctl("start", "-o", f"-p {port}", "-l", f"{self.data_directory}.log")

    def run_pg_ctl(self, *arguments):
        run_as_server_user("pg_ctl", "-s", "-w", "-D", self.data_directory, *arguments)

    def run_sql(self, script):
        return run_sql(script, "-p", self.port)


@pytest.fixture
def replicated_pair(database):
    primary = Server("5433", os.environ["PGPORT"])
    standby = Server("5434", primary.port, "--write-recovery-conf")
    yield primary, standby
    for server in (primary, standby):
        if (server.data_directory / "postmaster.pid").exists():
            server.run_pg_ctl("stop", "-m", "immediate")


def test_failover_and_switch_back(replicated_pair):
    primary, standby = replicated_pair
    with Gateway(
        "--db", f"host={SANDBOX},{SANDBOX} port=5433,5434 target_session_attrs=read-write"
    ) as gateway:
        assert gateway.post("add", keyword="before") == (200, {"count": 1})
        [write_lsn] = primary.run_sql("SELECT pg_current_wal_lsn()")
        wait_until(lambda: standby.run_sql(f"SELECT pg_last_wal_replay_lsn() >= '{write_lsn}'") == ["t"])

        primary.run_pg_ctl("stop", "-m", "immediate")
        message = "the database is unavailable"
        assert gateway.curl("/healthz") == (500, {"error": message, "message": message})
        assert gateway.post("add", keyword="during")[0] == 500

        standby.run_pg_ctl("promote")
        assert gateway.post("add", keyword="after") == (200, {"count": 1})
        assert gateway.post("find", input="before during after") == (200, {"matches": ["before", "after"]})
        assert gateway.curl("/healthz") == (200, {"status": "ok"})

        # The connection stays open, but its server becomes read-only.
        primary.run_pg_ctl("start", "-o", f"-p {primary.port}", "-l", f"{primary.data_directory}.log")
        standby.run_sql("ALTER SYSTEM SET default_transaction_read_only = on; SELECT pg_reload_conf()")
        wait_until(lambda: standby.run_sql("SHOW default_transaction_read_only") == ["on"])
        assert gateway.post("add", keyword="back") == (200, {"count": 1})
        assert primary.run_sql('SELECT term FROM "default" ORDER BY id') == ["before", "back"]


def test_idle_connection_loss_fails_no_request(gateway):
    for keyword in "ab":
        assert run_sql(f"SELECT pg_terminate_backend(pid, {TIMEOUT}000) {PROGRAM_BACKENDS}") == ["t"]
        assert gateway.post("add", keyword=keyword) == (200, {"count": 1})


@pytest.mark.parametrize(("operation", "status"), [("find", 200), ("add", 500)])
def test_only_reads_are_retried_after_connection_loss(gateway, operation, status):
    gateway.post("add", keyword="a")
    with ThreadPoolExecutor(1) as thread, open_transaction('LOCK "default"'):
        response = thread.submit(gateway.post, operation, input="a", keyword="b")
        wait_until(lambda: run_sql(f"SELECT pg_terminate_backend(pid, {TIMEOUT}000) {BLOCKED_BACKENDS}"))
    assert response.result()[0] == status
    assert gateway.post("suggest", input="") == (200, {"matches": ["a"]})
