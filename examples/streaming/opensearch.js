// The index of dialogue lines. Each function resolves only once OpenSearch has accepted all of its work.
import { unescape } from "node:querystring";

const TIMEOUT_MS = 60_000;

// Credentials go in a header, so that no error message can quote them as part of the URL.
function readSettings() {
  const { OPENSEARCH_URL = "http://127.0.0.1:9200", OPENSEARCH_USERNAME, OPENSEARCH_PASSWORD } = process.env;
  const url = URL.parse(OPENSEARCH_URL);
  // An @ after the host comes from a password with a special character that is not percent-encoded.
  if (!url || !/^https?:$/.test(url.protocol) || (url.pathname + url.search + url.hash).includes("@")) {
    throw new Error("OPENSEARCH_URL is not an HTTP(S) URL. Put a password with special characters in OPENSEARCH_PASSWORD.");
  }
  const user = OPENSEARCH_USERNAME ?? unescape(url.username);
  const credentials = Buffer.from(`${user}:${OPENSEARCH_PASSWORD ?? unescape(url.password)}`).toString("base64");
  return {
    indexUrl: `${url.origin}${url.pathname.replace(/\/$/, "")}/dialogue`,
    headers: { "Content-Type": "application/json", ...(user && { Authorization: `Basic ${credentials}` }) },
  };
}

const { indexUrl, headers } = readSettings();

/** @typedef {{ speaker: string, line: string, bad_words_total?: number }} Line */
/** @typedef {{ id: string, line?: Line }} Write Without a line, a deletion. */

/**
 * @param {string} method
 * @param {string} path
 * @param {object[]} objects The body, one a line.
 * @returns {Promise<any>}
 */
async function sendRequest(method, path, ...objects) {
  const response = await fetch(indexUrl + path, {
    method,
    headers,
    body: objects.map((object) => `${JSON.stringify(object)}\n`).join(""),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`OpenSearch returned ${response.status}: ${await response.text()}`);
  return response.json();
}

export async function createIndex() {
  const existing = await fetch(indexUrl, { method: "HEAD", headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (existing.ok) return;
  const properties = {
    speaker: { type: "keyword", ignore_above: 1000 },
    line: { type: "text" },
    bad_words_total: { type: "integer" },
  };
  await sendRequest("PUT", "", { mappings: { properties } });
}

/**
 * A document's ID is its row's, so sending a batch is idempotent.
 * @param {Write[]} writes
 */
export async function writeDocuments(writes) {
  if (writes.length === 0) return;
  const body = writes.map(({ id, line }) => (line ? [{ index: { _id: id } }, line] : { delete: { _id: id } })).flat();
  /** @type {{ errors: boolean, items: Record<string, { error?: object }>[] }} */
  const result = await sendRequest("POST", "/_bulk", ...body);
  // The status is 200 even if every item failed.
  if (!result.errors) return;
  const failedItem = result.items.flatMap(Object.values).find((item) => item.error);
  throw new Error(`OpenSearch rejected a change: ${JSON.stringify(failedItem)}`);
}

export async function deleteAllDocuments() {
  // The query sees only what has been refreshed.
  await sendRequest("POST", "/_refresh");
  const result = await sendRequest("POST", "/_delete_by_query", { query: { match_all: {} } });
  if (result.timed_out || result.failures.length > 0) throw new Error("OpenSearch could not empty the index");
}
