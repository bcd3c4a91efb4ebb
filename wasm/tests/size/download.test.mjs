// What a page downloads, gzipped, as bundlers ship it. `WRITE=1` renews the manual's record.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { build as esbuild } from "esbuild";
import { build as vite } from "vite";
import { createProject } from "../installed/project.mjs";

/** Each program of `pages`, its title, and any limit in KB. */
const PAGES = {
  core: ["`createSampler`", 48],
  full: ["The same with `picosampler/full`"],
  chat: ["The chat above", 110],
  schemas: ["The same with a schema", 250],
};
/** Compilers and compressors of other versions differ by about this much. */
const SLACK = 0.02;

const recordFile = new URL("record.json", import.meta.url);
const record = JSON.parse(fs.readFileSync(recordFile));
const { folder } = createProject("size/pages");

const BUNDLERS = {
  vite: (input, outDir) =>
    vite({ root: folder, logLevel: "warn", build: { outDir, rolldownOptions: { input } } }),
  esbuild: (input, outdir) =>
    esbuild({ entryPoints: [input], outdir, bundle: true, minify: true, format: "esm" }),
};

/** A page loads one build of the core: that with SIMD, which is the larger, and full if it can. */
function download(site) {
  const entries = fs.readdirSync(site, { recursive: true, withFileTypes: true });
  const unused = entries.some(({ name }) => name.startsWith("full-simd")) ? /plain|^simd/ : /plain/;
  const files = entries.filter((entry) => entry.isFile() && !unused.test(entry.name));
  const sizes = files.map(({ parentPath, name }) => {
    return gzipSync(fs.readFileSync(join(parentPath, name)), { level: 9 }).length;
  });
  return sizes.reduce((sum, size) => sum + size);
}

for (const [page, [, limit = Infinity]] of Object.entries(PAGES)) {
  for (const [name, bundle] of Object.entries(BUNDLERS)) {
    test(`${page}, by ${name}`, async (context) => {
      const site = join(folder, `${page}-${name}`);
      await bundle(join(folder, `${page}.js`), site);
      const bytes = download(site);
      context.diagnostic(`${bytes} bytes`);
      if (process.env.WRITE) (record[page] ??= {})[name] = bytes;
      assert.ok(bytes <= limit * 1024, `${bytes} bytes are over the limit of ${limit} KB`);
      const recorded = record[page][name];
      assert.ok(Math.abs(bytes / recorded - 1) < SLACK, `${bytes} bytes; recorded ${recorded}`);
    });
  }
}

const manualFile = new URL("../../../docs/browser.md", import.meta.url);
const FIGURES = /(?<=<!-- figures: download -->\n\n)[^]*?(?=\n\n<!-- \/figures)/;

function table() {
  const rows = Object.entries(PAGES).map(([page, [title, limit]]) => {
    const sizes = Object.keys(BUNDLERS).map((name) => record[page][name].toLocaleString("en"));
    return `| ${title} | ${sizes.join(" | ")} | ${limit ? `${limit} KB` : "None"} |`;
  });
  return ["| Gzipped bytes | Vite | esbuild | Limit |", "|---|--:|--:|--:|", ...rows].join("\n");
}

test("the manual has the record", () => {
  const manual = fs.readFileSync(manualFile, "utf8");
  if (!process.env.WRITE) return assert.equal(FIGURES.exec(manual)[0], table());
  fs.writeFileSync(manualFile, manual.replace(FIGURES, table()));
  fs.writeFileSync(recordFile, JSON.stringify(record, null, 2) + "\n");
});
