// The package's types under strict TypeScript.

import { test } from "node:test";
import { createProject } from "./project.mjs";

const alone = createProject("installed/types", { hosts: [] });
const STRICT = "--noEmit --strict --target ES2022 --module NodeNext --typeRoots none".split(" ");

for (const libraries of ["ES2022", "ES2022,DOM"]) {
  test(`alone, with ${libraries} and no skipLibCheck`, () => {
    alone.tool("tsc", ...STRICT, "--lib", libraries, "alone.ts");
  });
}

test("beside the hosts', whose own need skipLibCheck", () => {
  createProject("installed/types").tool("tsc", ...STRICT, "--skipLibCheck", "hosts.ts");
});
