// Bundles js/ and wasm-bindgen's glue into pkg/. `cargo xtask wasm` runs it.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipAsync as zopfli } from "@gfx/zopfli";
import { build } from "esbuild";

const here = (path) => join(import.meta.dirname, path);

/** Each entry of the package, and its file in js/. */
const ENTRIES = {
  index: "index",
  full: "full",
  generate: "generate/index",
  transformers: "adapters/transformers",
  "web-llm": "adapters/web-llm",
  onnxruntime: "adapters/onnxruntime",
  stops: "stops/index",
  grammar: "grammar/index",
  schema: "schema/index",
  settings: "settings/index",
};

const bundle = (options) =>
  build({
    absWorkingDir: import.meta.dirname,
    entryPoints: Object.entries(ENTRIES).map(([out, file]) => ({ out, in: `js/${file}.ts` })),
    loader: { ".gbnf": "text", ".wasm": "base64" },
    chunkNames: "shared-[hash]",
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    target: "es2022",
    logLevel: "warning",
    ...options,
  });

/** Zopfli saves more than base64 adds. */
async function packed(name) {
  const small = await zopfli(readFileSync(here(`pkg/${name}`)), { numiterations: 2 });
  return Buffer.from(small).toString("base64");
}

/**
 * esbuild does not copy the file that `new URL(…, import.meta.url)` names, so the package's manifest
 * gives it a second bundle, with the modules inside. An engine without SIMD could not unpack one.
 */
const inlining = {
  name: "inline modules",
  setup(build) {
    const place = /new URL\("((?![\w-]*plain)[\w-]+\.wasm)", import\.meta\.url\)/;
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const text = readFileSync(path, "utf8");
      const [found, name] = place.exec(text) ?? [];
      if (!found) return undefined;
      const header = `import { inflate } from ${JSON.stringify(here("js/embedded.ts"))};\n`;
      const contents = header + text.replace(found, `inflate("${await packed(name)}")`);
      return { contents, loader: "ts" };
    });
  },
};

await bundle({ outdir: "pkg", sourcemap: true });
await bundle({ outdir: "pkg/inline", plugins: [inlining] });

for (const [name, file] of Object.entries(ENTRIES)) {
  const more = name === "transformers" ? 'import "./host-types.js";\n' : "";
  writeFileSync(here(`pkg/${name}.d.ts`), `${more}export * from "./types/${file}.js";\n`);
}

// The manifest at the top of the checkout serves `npm install` from git, which must build first.
const text = readFileSync(here("../package.json"), "utf8").replaceAll("./wasm/pkg/", "./");
const manifest = { ...JSON.parse(text), files: undefined, scripts: undefined };
writeFileSync(here("pkg/package.json"), JSON.stringify(manifest, null, 2) + "\n");
