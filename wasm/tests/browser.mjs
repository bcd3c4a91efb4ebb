// Browsers and a static server, for the tests that need a page.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

export function launch() {
  const executablePath = process.env.CHROMIUM;
  if (!executablePath) throw new Error("set CHROMIUM to a browser's path, as cargo xtask does");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** An ordinary Firefox. Playwright drives only its own builds, or the very newest. */
export async function launchFirefox() {
  const executablePath = process.env.FIREFOX;
  if (!executablePath) throw new Error("set FIREFOX to the browser's path, as cargo xtask does");
  const puppeteer = await import("puppeteer-core");
  return puppeteer.launch({ executablePath, browser: "firefox" });
}

/** Serves a folder on a free local port. `served` lists the files that were asked for. */
export async function serve(folder, headers = {}) {
  const served = [];
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    try {
      const body = await readFile(join(folder, path));
      served.push(path);
      const type = TYPES[extname(path)] ?? "text/plain";
      response.writeHead(200, { "content-type": type, ...headers }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/`, served, close };
}
