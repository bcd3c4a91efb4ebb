// What a page downloads, gzipped, as bundlers ship it. `WRITE=1` renews the manual's record.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { build as vite } from "vite";
import { createProject } from "../installed/project.mjs";

/** Each program of `pages`, and its limit in KB. */
const LIMITS = { core: 48 };
/** Compilers and compressors of other versions differ by about this much. */
const SLACK = 0.02;

const recordFile = new URL("record.json", import.meta.url);
const record = JSON.parse(fs.readFileSync(recordFile));
const { folder } = createProject("size/pages");

const BUNDLERS = {
  vite: (input, outDir) =>
    vite({ root: folder, logLevel: "warn", build: { outDir, rolldownOptions: { input } } }),
};

/** A page loads only one of the two builds: the one with SIMD, which is the larger. */
function download(site) {
  const entries = fs.readdirSync(site, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile() && !entry.name.includes("plain"));
  const sizes = files.map(({ parentPath, name }) => {
    return gzipSync(fs.readFileSync(join(parentPath, name)), { level: 9 }).length;
  });
  return sizes.reduce((sum, size) => sum + size);
}

for (const [page, limit] of Object.entries(LIMITS)) {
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

after(() => process.env.WRITE && fs.writeFileSync(recordFile, JSON.stringify(record) + "\n"));
