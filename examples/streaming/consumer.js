// Copies the changes of the table `dialogue` to OpenSearch.
//
// It peeks at the replication slot, and advances it only after OpenSearch has accepted the changes. So the
// slot is its only state, and after any failure the same changes are delivered again.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

import { createIndex, deleteAllDocuments, writeDocuments } from "./opensearch.js";

const SLOT = "dialogue_search";
const BATCH_SIZE = 1000;
const POLL_MS = 200;
const RETRY_MS = 1000;

/** @typedef {import("./opensearch.js").Write} Write */
/** @typedef {Record<string, string>} Row Every value is text, since a number would lose a bigint's last digits. */
/** @typedef {{ lsn: string, action: string, before: Row | null, after: Row | null }} Change */

// wal2json's format 2, where `identity` is the old row and `columns` the new one. BEGIN and COMMIT have neither.
// Messages of pg_logical_emit_message may hold any bytes, so a random prefix filter excludes them all.
/** @param {string} member */
const buildRowSql = (member) =>
  `(SELECT json_object_agg(c ->> 'name', c ->> 'value') FROM json_array_elements(change -> '${member}') AS c)`;
const CHANGES_SQL = `
  SELECT lsn, change ->> 'action' AS action, ${buildRowSql("identity")} AS before, ${buildRowSql("columns")} AS after
  FROM (SELECT lsn, data::json AS change
        FROM pg_logical_slot_peek_changes($1, $2, $3, 'format-version', '2', 'add-tables', 'public.dialogue',
                                          'add-msg-prefixes', '${randomUUID()}')) AS stream`;

/**
 * @param {Change} change
 * @returns {Write[]}
 */
function convertToWrites({ before, after }) {
  const { id, speaker, line, report } = { ...before, ...after };
  /** @type {Write[]} */
  const writes = [];
  if (before && (!after || id !== before.id)) writes.push({ id: before.id });
  if (after) {
    const total = JSON.parse(report ?? "{}").line?.bad_words_total;
    writes.push({ id, line: { speaker, line, bad_words_total: total } });
  }
  return writes;
}

/** @param {Change[]} changes */
async function applyChanges(changes) {
  const lastTruncateIndex = changes.findLastIndex(({ action }) => action === "T");
  if (lastTruncateIndex >= 0) await deleteAllDocuments();
  await writeDocuments(changes.slice(lastTruncateIndex + 1).flatMap(convertToWrites));
}

/**
 * Copies some whole transactions, and returns whether there were any.
 * @param {pg.Client} db
 */
async function copyTransactions(db) {
  const { flushed } = (await db.query("SELECT pg_current_wal_flush_lsn() AS flushed")).rows[0];
  // One transaction may be of any size, so it is read through a cursor.
  await db.query("BEGIN");
  await db.query(`DECLARE changes NO SCROLL CURSOR FOR ${CHANGES_SQL}`, [SLOT, flushed, BATCH_SIZE]);
  /** @type {string | undefined} */
  let lastCommitLsn;
  for (;;) {
    /** @type {pg.QueryResult<Change>} */
    const { rows } = await db.query(`FETCH ${BATCH_SIZE} FROM changes`);
    if (rows.length === 0) break;
    await applyChanges(rows);
    for (const { lsn, action } of rows) if (action === "C") lastCommitLsn = lsn;
  }
  await db.query("COMMIT");
  // Each row is part of a transaction, so without a commit the server has read up to `flushed` and found nothing.
  // Advance then too, or the slot would keep the WAL that other databases write.
  await db.query("SELECT pg_replication_slot_advance($1, $2)", [SLOT, lastCommitLsn ?? flushed]);
  return lastCommitLsn !== undefined;
}

for (;;) {
  const db = new pg.Client();
  db.on("error", (error) => console.error(error.message));
  try {
    await db.connect();
    await createIndex();
    for (;;) if (!(await copyTransactions(db))) await sleep(POLL_MS);
  } catch (error) {
    const { message, cause } = /** @type {Error} */ (error);
    console.error(`Retrying after: ${message}${cause ? ` (${cause})` : ""}`);
  }
  await db.end();
  await sleep(RETRY_MS);
}
