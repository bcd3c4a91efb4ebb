// What a page downloads to sample: one build, index.js and the files that it imports.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const TARGET = 30 * 1024;
/** Compilers and compressors of other versions differ by about this much. */
const SLACK = 1.02;
const record = JSON.parse(readFileSync(new URL("record.json", import.meta.url)));

const read = (name) => readFileSync(new URL(`../../pkg/${name}`, import.meta.url));
const gzipped = (name) => gzipSync(read(name), { level: 9 }).length;

const scripts = new Set(["index.js"]);
for (const script of scripts) {
  for (const [, name] of String(read(script)).matchAll(/"\.\/(shared-\w+\.js)"/g))
    scripts.add(name);
}
const glue = [...scripts].reduce((sum, script) => sum + gzipped(script), 0);

for (const build of ["simd.wasm", "plain.wasm"]) {
  const total = gzipped(build) + glue;
  test(`${build} and ${glue} bytes of JavaScript are ${total} bytes gzipped`, () => {
    assert.ok(total <= record[build] * SLACK, `the record is ${record[build]}`);
  });
  test(`${build} meets the target`, { todo: "missed; see docs/browser.md" }, () => {
    assert.ok(total <= TARGET, `the target is ${TARGET}`);
  });
}
