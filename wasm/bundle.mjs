// Bundles js/ and wasm-bindgen's glue into pkg/. `cargo xtask wasm` runs it.

import { build } from "esbuild";

await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: {
    index: "js/index.ts",
    transformers: "js/adapters/transformers.ts",
    "web-llm": "js/adapters/web-llm.ts",
    onnxruntime: "js/adapters/onnxruntime.ts",
    grammar: "js/grammar/index.ts",
    settings: "js/settings/index.ts",
  },
  loader: { ".gbnf": "text" },
  outdir: "pkg",
  chunkNames: "shared-[hash]",
  bundle: true,
  splitting: true,
  minify: true,
  sourcemap: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
