// One program in Node, and in a page and a worker of two browsers, with and without bundlers.

import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { build } from "esbuild";
import { createServer } from "vite";
import { launch, launchFirefox, serve } from "../browser.mjs";
import { createProject } from "./project.mjs";

const project = createProject("installed/site");
const expected = project.node("node.js").trim();
const browsers = await Promise.all([launch(), launchFirefox()]);
after(() => Promise.all(browsers.map((browser) => browser.close())));

/** What the page's promise of this name gives, in each browser. */
async function visit(url, name, prepare = () => {}) {
  const answers = [];
  for (const browser of browsers) {
    const page = await browser.newPage();
    await (page.addInitScript ?? page.evaluateOnNewDocument).call(page, prepare);
    await page.goto(url);
    answers.push(await page.evaluate((name) => globalThis[name], name));
    await page.close();
  }
  return answers;
}

/** The page's answers are for float32, for a Float16Array, and from its worker. */
async function assertPageAgrees(url, prepare) {
  assert.deepEqual((await visit(url, "answers", prepare)).flat(), Array(6).fill(expected));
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

/** The one call's page, bundled by esbuild with no configuration, under a script policy. */
async function chatUnder(t, policy) {
  const outdir = join(project.folder, "by-esbuild");
  await build({
    entryPoints: [join(project.folder, "chat.js")],
    bundle: true,
    format: "esm",
    outdir,
  });
  writeFileSync(join(outdir, "index.html"), '<script type="module" src="chat.js"></script>');
  const { url, close } = await serve(outdir, {
    "content-security-policy": `default-src ${policy}`,
  });
  t.after(close);
  return visit(url, "reply");
}

const PRINT_REPLY = 'await import("./chat.js"); console.log(await globalThis.reply)';
const reply = inNode(PRINT_REPLY).trim();

test("the one call with a schema, built by esbuild, under a strict policy", async (t) => {
  assert.ok(Array.isArray(JSON.parse(reply)), reply);
  assert.deepEqual(await chatUnder(t, "'self' 'wasm-unsafe-eval'"), [reply, reply]);
  for (const message of await chatUnder(t, "'self'")) {
    assert.match(message, /add 'wasm-unsafe-eval' to script-src/);
  }
});

test("the package carries its manual", () => {
  assert.ok(existsSync(join(project.folder, "node_modules/picosampler/docs/browser.md")));
});

test("the checkout's own manifest, which npm uses for a git URL, serves the same package", () => {
  const [top, copy] = [join(import.meta.dirname, "../../.."), join(project.folder, "checkout")];
  for (const path of ["wasm/pkg", ".gitignore"]) {
    cpSync(join(top, path), join(copy, path), { recursive: true });
  }
  // The package is built already.
  const manifest = { ...JSON.parse(readFileSync(join(top, "package.json"))), scripts: {} };
  writeFileSync(join(copy, "package.json"), JSON.stringify(manifest));
  const fromGit = createProject("installed/site", { source: copy });
  assert.equal(fromGit.node("--input-type=module", "--eval", PRINT_REPLY).trim(), reply);
});
