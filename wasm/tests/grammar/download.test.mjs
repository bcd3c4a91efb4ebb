// Only a page that imports picosampler/grammar downloads any of it.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { build } from "vite";
import { launch, serve } from "../browser.mjs";

const SAMPLING = `
  import { createSampler } from "picosampler";
  import { withSampler } from "picosampler/transformers";
  const sampler = await createSampler({ temperature: 0 });
  const logits = Float32Array.of(0, 1, 2);
  withSampler(sampler);`;
const PLAIN = `${SAMPLING} document.title = sampler.sample(logits);`;
const CONSTRAINED = `${SAMPLING}
  import { Grammar, JSON_GRAMMAR, Vocabulary } from "picosampler/grammar";
  const vocabulary = await Vocabulary.fromTokens(["", "[", "]"], { eos_token_id: 0 });
  document.title = sampler.sample(logits, { allow: new Grammar(JSON_GRAMMAR, vocabulary).mask() });`;

const PACKAGE = "/node_modules/picosampler";
const imports = {
  picosampler: `${PACKAGE}/index.js`,
  "picosampler/transformers": `${PACKAGE}/transformers.js`,
  "picosampler/grammar": `${PACKAGE}/grammar.js`,
};

const browser = await launch();
after(() => browser.close());

/** The token that a page chooses, and how many of its downloads have to do with grammars. */
async function visit(context, script, isBundled) {
  const root = mkdtempSync(join(tmpdir(), "picosampler-grammar-"));
  context.after(() => rmSync(root, { recursive: true }));
  cpSync(new URL("../../pkg", import.meta.url), join(root, PACKAGE), { recursive: true });
  const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  writeFileSync(join(root, "index.html"), `${map}<script type="module">${script}</script>`);
  if (isBundled) await build({ root, logLevel: "error" });

  const site = isBundled ? join(root, "dist") : root;
  const { url, served, close } = await serve(site);
  context.after(close);
  const page = await browser.newPage();
  await page.goto(url);
  const token = await (await page.waitForFunction(() => document.title)).jsonValue();
  // The JSON grammar's text marks the JavaScript, and the compiler's messages mark the module.
  const files = served.map((path) => readFileSync(join(site, path)));
  return { token, grammarFiles: files.filter((bytes) => bytes.includes("::=")).length };
}

for (const isBundled of [false, true]) {
  test(isBundled ? "bundled by Vite" : "as plain modules", async (context) => {
    assert.deepEqual(await visit(context, PLAIN, isBundled), { token: "2", grammarFiles: 0 });
    assert.deepEqual(await visit(context, CONSTRAINED, isBundled), { token: "1", grammarFiles: 2 });
  });
}
