// One program in Node, in a page, in a worker and under Vite.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { createServer } from "vite";
import { launch, serve } from "../browser.mjs";
import { createProject } from "./project.mjs";

const project = createProject("installed/site");
const expected = project.node("node.js").trim();
const browser = await launch();
after(() => browser.close());

/** The page's answers are for float32, for a Float16Array, and from its worker. */
async function assertPageAgrees(url, prepare = () => {}) {
  const page = await browser.newPage();
  await page.addInitScript(prepare);
  await page.goto(url);
  assert.deepEqual(await page.evaluate(() => globalThis.answers), Array(3).fill(expected));
  await page.close();
}

/** Returns the modules that the page asked for. */
async function assertFolderAgrees(t, folder, prepare) {
  const { url, served, close } = await serve(folder);
  t.after(close);
  await assertPageAgrees(url, prepare);
  return [...new Set(served.join().match(/(simd|plain)(?=[\w-]*\.wasm)/g))].sort();
}

const inNode = (program) => project.node("--input-type=module", "--eval", program);

test("in Node, with nothing else installed", () => {
  assert.deepEqual(project.installed, ["picosampler"]);
  assert.ok(new Set(expected.split(" ")).size > 8, expected);
});

test("in Node, a failed load is explained and can be tried again", () => {
  const output = inNode(`
    import { readFileSync } from "node:fs";
    import { init, Sampler } from "picosampler";
    try { new Sampler() } catch (error) { console.log(error.code) }
    await init({ wasm: new Uint8Array(4) }).catch((error) => console.log(error.code));
    await init({ wasm: readFileSync(new URL(import.meta.resolve("picosampler/plain.wasm"))) });
    await import("./node.js");`);
  assert.equal(output, `not_loaded\nnot_loaded\n${expected}\n`);
});

test("in a page and a worker with no bundler, on the SIMD build alone", async (t) => {
  assert.deepEqual(await assertFolderAgrees(t, project.folder), ["simd"]);
});

test("in a page whose engine lacks SIMD, on the plain build", async (t) => {
  const withoutSimd = () => (WebAssembly.validate = () => false);
  // The script does not reach the worker.
  assert.deepEqual(await assertFolderAgrees(t, project.folder, withoutSimd), ["plain", "simd"]);
});

test("built by Vite, with no configuration", async (t) => {
  project.tool("vite", "build", "--logLevel=warn");
  assert.deepEqual(await assertFolderAgrees(t, join(project.folder, "dist")), ["simd"]);
});

test("under Vite's development server, with no configuration", async (t) => {
  const server = { host: "127.0.0.1", port: 0 };
  const vite = await createServer({ root: project.folder, logLevel: "warn", server });
  t.after(() => vite.close());
  await vite.listen();
  await assertPageAgrees(vite.resolvedUrls.local[0]);
});
