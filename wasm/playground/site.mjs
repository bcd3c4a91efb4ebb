// Writes the static site to a folder, and serves it if a port is given. `cargo xtask playground`
// runs it, once the WebAssembly modules are built.

import { copyFile, mkdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { context } from "esbuild";

const [folder, port] = process.argv.slice(2);
const here = import.meta.dirname;

const COPIED = [
  "src/index.html",
  "src/icon.svg",
  "../generated/tiny-model.wasm",
  ...["full-simd", "full-plain", "grammar", "schema"].map((name) => `../pkg/${name}.wasm`),
  ...["logits/gpt2.npy", "logits/gpt2.json", "grammar/gpt2-vocab.json"].map(
    (name) => `../../tests/data/${name}`,
  ),
  ...["mjs", "wasm"].map(
    (type) => `../node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.${type}`,
  ),
];

await mkdir(folder, { recursive: true });
for (const file of COPIED) await copyFile(join(here, file), join(folder, basename(file)));

const bundler = await context({
  absWorkingDir: here,
  entryPoints: { main: "src/main.ts", worker: "src/models/worker.ts", style: "src/style.css" },
  alias: {
    "picosampler/full": "../pkg/full.js",
    "picosampler/grammar": "../pkg/grammar.js",
    "picosampler/schema": "../pkg/schema.js",
    picosampler: "../pkg/index.js",
  },
  loader: { ".svg": "dataurl" },
  outdir: folder,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
  // As for a package in node_modules: its chunks import each other only to keep their order.
  logOverride: { "ignored-bare-import": "silent" },
});
await bundler.rebuild();

if (port === undefined) {
  await bundler.dispose();
} else {
  try {
    const server = await bundler.serve({ servedir: folder, host: "127.0.0.1", port: Number(port) });
    console.log(`http://127.0.0.1:${server.port}/`);
    console.error("Open that address. Ctrl-C stops the server.");
  } catch (error) {
    console.error(`cannot serve on port ${port} (${error.message}); choose another with --port`);
    process.exit(1);
  }
}
