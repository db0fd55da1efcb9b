// A minimal web server: serves the page and the filter on loopback, and accepts the form.
//
//   node server.js [FILTER] [PORT]
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const [filterPath = "passwords.ccbf", port = "8000"] = process.argv.slice(2);

/** @param {string} path */
const readAsset = (path) => readFileSync(new URL(path, import.meta.url));

/** @type {Map<string, [type: string, body: Buffer | string]>} */
const routes = new Map([
  ["GET /", ["text/html", readAsset("index.html")]],
  ["GET /signup.js", ["text/javascript", readAsset("signup.js")]],
  ["GET /ccbf.js", ["text/javascript", readAsset("ccbf.js")]],
  ["GET /xxhash-wasm.js", ["text/javascript", readAsset("node_modules/xxhash-wasm/esm/xxhash-wasm.js")]],
  ["GET /passwords.ccbf", ["application/octet-stream", readFileSync(filterPath)]],
  ["POST /signup", ["text/plain", "The password passed the check. This example stores nothing.\n"]],
]);

const server = createServer((request, response) => {
  const route = routes.get(`${request.method} ${request.url}`);
  const [type, body] = route ?? ["text/plain", "Not found\n"];
  response.writeHead(route ? 200 : 404, { "Content-Type": type }).end(body);
});

server.listen(Number(port), "127.0.0.1", () => {
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${address.port}/`);
});
