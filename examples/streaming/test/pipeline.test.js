// Run by `scripts/test streaming`, which starts PostgreSQL and OpenSearch.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

const { OPENSEARCH_URL } = process.env;
const headers = { "Content-Type": "application/json" };

const runPsql = (...args) =>
  execFileSync("psql", ["-XqAt", "-v", "ON_ERROR_STOP=1", ...args], { encoding: "utf8", maxBuffer: 2 ** 28 }).trim();
const runSql = (...commands) => runPsql(...commands.flatMap((command) => ["-c", command]));
const getSlotPosition = () => runSql("SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = 'dialogue_search'");
const isSlotPast = (lsn) => runSql(`SELECT '${getSlotPosition()}'::pg_lsn >= '${lsn}'`) === "t";
const insertLines = (count) =>
  runSql(`INSERT INTO dialogue (speaker, line) SELECT 'Extra', 'shit ' || n FROM generate_series(1, ${count}) n`);

async function requestIndex(method, path, body) {
  const response = await fetch(`${OPENSEARCH_URL}/dialogue${path}`, { method, headers, body: JSON.stringify(body) });
  assert.ok(response.ok, await response.clone().text());
  return response.json();
}

async function searchDocuments(query = { match_all: {} }) {
  await requestIndex("POST", "/_refresh");
  const { hits } = await requestIndex("POST", "/_search", { query, size: 10_000 });
  return hits.hits.sort((a, b) => a._id - b._id).map((hit) => hit._source);
}

async function waitUntil(condition) {
  for (const deadline = Date.now() + 120_000; !condition(); await sleep(100)) {
    assert.ok(Date.now() < deadline, `timed out; the consumer logged:\n${log}`);
  }
}

async function waitForConsumer() {
  const lsn = runSql("SELECT pg_current_wal_flush_lsn()");
  await waitUntil(() => isSlotPast(lsn));
}

async function assertIndexEqualsTable() {
  await waitForConsumer();
  const rows = runSql(`SELECT coalesce(json_agg(json_strip_nulls(json_build_object('speaker', speaker, 'line', line,
    'bad_words_total', report #> '{line,bad_words_total}')) ORDER BY id), '[]') FROM dialogue`);
  assert.deepEqual(await searchDocuments(), JSON.parse(rows));
}

let consumer, log;

function startConsumer(url = OPENSEARCH_URL) {
  log = "";
  consumer = spawn(process.execPath, ["consumer.js"], { env: { ...process.env, OPENSEARCH_URL: url } });
  consumer.stderr.on("data", (text) => (log += text));
}

async function killConsumer() {
  if (consumer?.kill("SIGKILL")) await once(consumer, "exit");
}

// A proxy for OpenSearch that checks the credentials, and never responds to the second batch.
let proxyState;
const proxy = createServer(async (request, response) => {
  const body = await buffer(request);
  const forward = () =>
    fetch(OPENSEARCH_URL + request.url, { method: request.method, headers, body: body.length > 0 ? body : undefined });
  if (request.headers.authorization !== proxyState.login) {
    response.writeHead(401).end();
  } else if (request.url.endsWith("/_bulk") && ++proxyState.batchCount === 2) {
    if (proxyState.deliver) await forward();
    proxyState.isStalled = true;
  } else {
    const answer = await forward();
    response.writeHead(answer.status, headers).end(await answer.text());
  }
});

before(async () => {
  runPsql("-f", "setup.sql");
  await once(proxy.listen(0, "127.0.0.1"), "listening");
});
beforeEach(() => runSql("TRUNCATE dialogue"));
afterEach(killConsumer);
after(() => proxy.close().closeAllConnections());

test("a new row appears censored, and bad_words_total > 0 finds it", async () => {
  startConsumer();
  runSql(`INSERT INTO dialogue (speaker, line) VALUES ('Pilot', 'Oh sh1t, the engine!'), ('Tower', E'"Say again?"\\n🛬')`);
  await assertIndexEqualsTable();
  assert.deepEqual(await searchDocuments({ query_string: { query: "bad_words_total:>0" } }), [
    { speaker: "Pilot", line: "Oh ****, the engine!", bad_words_total: 1 },
  ]);
});

test("updates, deletes and TRUNCATE follow", async () => {
  startConsumer();
  insertLines(5);
  runSql(
    "INSERT INTO dialogue (speaker, line) SELECT 'Bore', string_agg(md5(n::text), ' ') FROM generate_series(1, 1000) n",
    "UPDATE dialogue SET speaker = 'Narrator' WHERE speaker = 'Bore'",
    "UPDATE dialogue SET line = 'mended' WHERE line = '**** 1'",
    "UPDATE dialogue SET id = DEFAULT WHERE line = '**** 2'",
    "DELETE FROM dialogue WHERE line = '**** 3'",
  );
  await assertIndexEqualsTable();
  assert.equal((await searchDocuments()).length, 5);
  runSql("TRUNCATE dialogue; INSERT INTO dialogue (speaker, line) VALUES ('Pilot', 'Take two')");
  await assertIndexEqualsTable();
});

for (const deliver of [false, true]) {
  test(`killing the consumer ${deliver ? "after" : "before"} OpenSearch accepts a batch loses nothing`, async () => {
    insertLines(2500);
    const committed = runSql("SELECT pg_current_wal_flush_lsn()");
    insertLines(10);
    proxyState = { deliver, batchCount: 0 };
    startConsumer(`http://127.0.0.1:${proxy.address().port}`);
    await waitUntil(() => proxyState.isStalled);
    await killConsumer();
    assert.ok((await searchDocuments()).length < 2500);
    assert.ok(!isSlotPast(committed));

    insertLines(10);
    startConsumer();
    await assertIndexEqualsTable();
    assert.equal((await searchDocuments()).length, 2520);
  });
}

test("the slot waits while OpenSearch rejects changes, and the consumer reconnects", async () => {
  startConsumer();
  await waitForConsumer();
  await requestIndex("PUT", "/_settings", { "index.blocks.write": true });
  insertLines(3);
  const committed = runSql("SELECT pg_current_wal_flush_lsn()");
  await waitUntil(() => log.includes("rejected a change"));
  assert.ok(!isSlotPast(committed));
  await requestIndex("PUT", "/_settings", { "index.blocks.write": false });
  await assertIndexEqualsTable();

  runSql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()");
  insertLines(3);
  await assertIndexEqualsTable();
});

test("messages in the stream neither hide a row nor block it", async () => {
  runSql(
    "SELECT pg_logical_emit_message(false, 'heartbeat', 'x') FROM generate_series(1, 1000)",
    "SELECT pg_logical_emit_message(kind, 'binary', '\\xff00fe'::bytea) FROM unnest('{f,t}'::boolean[]) AS kind",
  );
  insertLines(1);
  startConsumer();
  await assertIndexEqualsTable();
  assert.equal((await searchDocuments()).length, 1);
});

test("IDs beyond a double's precision stay distinct", async () => {
  startConsumer();
  runSql(
    `INSERT INTO dialogue OVERRIDING SYSTEM VALUE
     SELECT id, 'A', id FROM generate_series(1234567890123456789, 1234567890123456791) AS id`,
    "DELETE FROM dialogue WHERE id = 1234567890123456791",
  );
  await waitForConsumer();
  await requestIndex("POST", "/_refresh");
  const { hits } = await requestIndex("POST", "/_search", {});
  assert.deepEqual(hits.hits.map((hit) => hit._id).sort(), ["1234567890123456789", "1234567890123456790"]);
});

test("it logs in, and never prints the password", async () => {
  proxyState = { batchCount: 2, login: `Basic ${btoa("admin:se/cr@t")}` };
  const address = `127.0.0.1:${proxy.address().port}`;
  insertLines(1);
  for (const [password, message] of [["wrong-secret", "returned 401"], ["1/secret", "OPENSEARCH_URL"]]) {
    startConsumer(`http://admin:${password}@${address}`);
    await waitUntil(() => log.includes(message));
    await killConsumer();
    assert.doesNotMatch(log, /secret/);
  }
  startConsumer(`http://admin:se%2Fcr%40t@${address}/`);
  await assertIndexEqualsTable();
});

test("with no report column, the uncensored text never enters the stream", async () => {
  runSql(
    "SELECT wordfilter.drop_triggers('dialogue')",
    "ALTER TABLE dialogue DROP COLUMN report",
    "SELECT wordfilter.auto_censor('dialogue', 'line')",
    "SELECT pg_create_logical_replication_slot('everything', 'wal2json')",
  );
  startConsumer();
  runSql(
    "INSERT INTO dialogue (speaker, line) VALUES ('A', 'inserted bastard'), ('B', 'clean'), ('C', 'deleted b4stard')",
    "UPDATE dialogue SET line = 'updated bastard' WHERE speaker = 'B'",
    "DELETE FROM dialogue WHERE speaker = 'C'",
  );
  execFileSync("psql", ["-Xqc", "COPY dialogue (speaker, line) FROM STDIN"], { input: "D\tcopied bastard\n" });

  const stream = runSql("SELECT data FROM pg_logical_slot_get_changes('everything', NULL, NULL, 'format-version', '2')");
  for (const way of ["inserted", "updated", "deleted", "copied"]) assert.ok(stream.includes(`${way} *******`), way);
  assert.doesNotMatch(stream, /stard/);
  await waitForConsumer();
  const lines = (await searchDocuments()).map(({ line }) => line);
  assert.deepEqual(lines, ["inserted *******", "updated *******", "copied *******"]);
});
