// Run by `scripts/test password-check`, which starts PostgreSQL.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

import { readFilter } from "../ccbf.js";

const { CHROMIUM, PASSWORD_LIST, SANDBOX, SCREENSHOT } = process.env;
const file = `${SANDBOX}/passwords.ccbf`;
const readLines = (path) => readFileSync(path, "utf8").split(/\r?\n/).filter(Boolean);
const edgeCases = ["\\.", "back\\slash", `it's "quoted"`, " spaced ", ":list", "🔑🔑", "كلمة السر", "é".repeat(200)];
const common = [
  ...readLines("passwords.txt"),
  ...edgeCases,
  ...(PASSWORD_LIST ? readLines(PASSWORD_LIST) : Array.from({ length: 100_000 }, (_, n) => `secret${n}`)),
];

const runShell = (command, input) => execFileSync("bash", ["-o", "pipefail", "-c", command], { input, maxBuffer: 2 ** 28 });
const buildFilter = (list) => runShell(`psql -XqAt -f build.sql | base64 -d | tee "$SANDBOX/passwords.ccbf"`, list);

function queryMembership(passwords) {
  const json = Buffer.from(JSON.stringify(passwords)).toString("hex");
  const query = `SELECT json_agg(f @> password ORDER BY n) FROM common_passwords,
    json_array_elements_text(convert_from('\\x${json}', 'UTF8')::json) WITH ORDINALITY list (password, n)`;
  return JSON.parse(runShell("psql -XqAt", query));
}

let server, url, browser;

before(async () => {
  buildFilter(common.join("\n") + "\n");
  server = spawn(process.execPath, ["server.js", file, "0"], { stdio: ["ignore", "pipe", "inherit"] });
  url = String(await once(server.stdout, "data")).trim();
  browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
});

after(async () => {
  await browser?.close();
  server?.kill();
});

async function openPage(prepare = () => {}) {
  const page = await browser.newPage({ viewport: { width: 560, height: 520 } });
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.postData()));
  await prepare(page);
  await page.goto(url, { waitUntil: "commit" });
  await page.getByLabel("Email").fill("someone@example.com");
  return { page, posts, password: page.getByLabel("Password"), alert: page.getByRole("alert") };
}

test("the file is under 200 kB, and the same for a list saved on Windows", () => {
  assert.ok(statSync(file).size < 200_000);
  assert.deepEqual(readFileSync(file), buildFilter("\uFEFF" + common.join("\r\n\r\n")));
});

test("the browser and the server agree on every password", async () => {
  const others = common.map((password, n) => `${password}${["ñ", "ж", "語", "🔒", "e\u0301"][n % 5]}`);
  const passwords = [...common, ...others];
  const { page } = await openPage();
  const membership = await page.evaluate(async (json) => {
    const { readFilter } = await import("./ccbf.js");
    const filter = await readFilter(await (await fetch("passwords.ccbf")).arrayBuffer());
    return JSON.stringify(JSON.parse(json).map((password) => filter.has(password)));
  }, JSON.stringify(passwords)).then(JSON.parse);

  assert.deepEqual(membership, queryMembership(passwords));
  assert.deepEqual(common.filter((_, n) => !membership[n]), []);
  assert.ok(membership.slice(common.length).filter(Boolean).length < 0.002 * others.length);
});

test("only a password that isn't common is sent", async () => {
  const { page, posts, password, alert } = await openPage();
  for (const weak of ["letmein", "пароль"]) {
    await password.fill(weak);
    await page.getByRole("button").click();
    await password.press("Enter");
    assert.match(await alert.textContent(), /too common/);
  }
  if (SCREENSHOT) await page.screenshot({ path: SCREENSHOT });
  await password.fill("tangerine-glacier-41");
  assert.equal(await alert.textContent(), "");
  await password.press("Enter");
  await page.getByText("passed the check").waitFor();
  assert.deepEqual(posts, ["email=someone%40example.com&password=tangerine-glacier-41"]);
});

test("nothing is sent while the filter is loading", async () => {
  const { promise: released, resolve: release } = Promise.withResolvers();
  const { posts, password, alert } = await openPage((page) =>
    page.route("**/passwords.ccbf", (route) => released.then(() => route.continue())),
  );
  await password.fill("letmein");
  await password.press("Enter");
  release();
  await alert.getByText("too common").waitFor();
  assert.deepEqual(posts, []);
});

test("the page says so when the filter can't be loaded", async () => {
  const { page, alert } = await openPage((page) => page.route("**/passwords.ccbf", (route) => route.fulfill({ status: 500 })));
  await alert.getByText("could not be loaded").waitFor();
  assert.ok(await page.getByRole("button").isDisabled());
});

test("the reader rejects invalid and truncated files", async () => {
  const readHexFilter = (header, size) => readFilter(Uint8Array.from(Buffer.from(header + "00".repeat(size), "hex")).buffer);
  await assert.rejects(readHexFilter("3c68746d6c3e", 64), /not a CCBF file/);
  await assert.rejects(readHexFilter("434342465702000600000200", 64), /not an exact filter/);
  await assert.rejects(readHexFilter("434342465701000000000200", 64), /hash count/);
  await assert.rejects(readHexFilter("434342465701000600000000", 0), /bit count/);
  await assert.rejects(readHexFilter("434342465701000600000200", 63), /wrong length/);
});
