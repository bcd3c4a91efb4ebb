// The programs of tests/frozen must compile and run against every later package.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { createProject } from "./project.mjs";

const project = createProject("frozen");
const programs = readdirSync(project.folder).filter((name) => /\.[jt]s$/.test(name));
assert.notEqual(programs.length, 0);

test("they type-check, as Node and as a bundler resolve packages", () => {
  project.tool("tsc", "--module", "NodeNext");
  project.tool("tsc", "--module", "Preserve", "--noEmit");
});

for (const program of programs) {
  test(program, () => assert.equal(project.node(`out/${program.slice(0, -3)}.js`), "ok\n"));
}
