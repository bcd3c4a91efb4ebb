// A local stand-in for the hub, and the page's form that loads from it.

import assert from "node:assert/strict";
import { createReadStream, existsSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after } from "node:test";

/**
 * Serves a folder as every model `test/NAME`. `faults` maps `NAME/FILE` to a function that answers
 * in its place, and `asked` lists the requests in that form.
 */
export async function mirror(folder) {
  const [faults, asked] = [new Map(), []];
  const server = createServer((request, response) => {
    const [, name, file] = /^\/test\/(\w+)\/resolve\/main\/([\w/]+\.\w+)$/.exec(request.url) ?? [];
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("cache-control", "max-age=3600");
    asked.push(`${name}/${file}`);
    if (!file || !existsSync(join(folder, file))) return response.writeHead(404).end();
    const [path, fault] = [join(folder, file), faults.get(`${name}/${file}`)];
    if (fault) return fault(response, path);
    response.setHeader("content-length", statSync(path).size);
    const stream = createReadStream(path);
    response.on("close", () => stream.destroy());
    stream.pipe(response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, faults, asked };
}

/** What the form says went wrong; empty if the model loaded. */
async function outcome(page) {
  await page.waitForSelector("#loading", { state: "hidden" });
  return page.textContent("#problem-load");
}

export async function tryDownload(page, name) {
  await page.fill("#repository", name);
  await page.click("#load");
  return outcome(page);
}

export const download = async (page, name) => assert.equal(await tryDownload(page, name), "");

export async function tryFolder(page, folder) {
  await page.setInputFiles("#folder", folder);
  return outcome(page);
}
