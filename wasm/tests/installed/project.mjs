// A user's project outside the checkout, with the package installed from `npm pack`.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const WASM = join(import.meta.dirname, "../..");
/** Linked rather than installed again, which would take a minute. */
const HOSTS = ["@huggingface", "@mlc-ai", "@types", "onnxruntime-web", "zod"];

/** Starts the project with a copy of `files`, a folder under tests/. */
export function createProject(files, { source = join(WASM, "pkg"), hosts = HOSTS } = {}) {
  const folder = fs.mkdtempSync(join(tmpdir(), "picosampler-"));
  process.on("exit", () => fs.rmSync(folder, { recursive: true }));
  const run = (program, ...args) => {
    try {
      return execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
    } catch ({ message, stdout }) {
      throw new Error(message + stdout);
    }
  };
  fs.cpSync(join(WASM, "tests", files), folder, { recursive: true });
  fs.writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  const archive = run("npm", "pack", "--silent", source).trim();
  run("npm", "install", "--offline", "--no-audit", "--no-fund", archive);
  const installed = fs.readdirSync(join(folder, "node_modules")).filter((name) => name[0] !== ".");
  for (const name of hosts) {
    fs.symlinkSync(join(WASM, "node_modules", name), join(folder, "node_modules", name));
  }
  return {
    folder,
    installed,
    node: (...args) => run(process.execPath, ...args),
    tool: (name, ...args) => run(process.execPath, join(WASM, "node_modules/.bin", name), ...args),
  };
}
