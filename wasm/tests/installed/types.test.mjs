// The package's types under strict TypeScript.

import { test } from "node:test";
import { createProject } from "./project.mjs";

const project = createProject("installed/types");
const STRICT = "--noEmit --strict --target ES2022 --module NodeNext --typeRoots none".split(" ");

for (const libraries of ["ES2022", "ES2022,DOM"]) {
  test(`alone, with ${libraries} and no skipLibCheck`, () => {
    project.tool("tsc", ...STRICT, "--lib", libraries, "alone.ts");
  });
}

test("beside the hosts', whose own need skipLibCheck", () => {
  project.tool("tsc", ...STRICT, "--skipLibCheck", "hosts.ts");
});
