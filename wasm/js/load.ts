import instantiate from "../generated/glue.js";
import { fields, flag } from "./check.js";
import { SamplerError } from "./error.js";
import { host } from "./host.js";
import type { InitOptions } from "./types.js";

/** A module whose one function has a local of type v128. */
const SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 10, 6, 1, 4, 1, 1, 123, 11,
];

let loading: Promise<void> | undefined;

async function load(simd: boolean, wasm: InitOptions["wasm"]): Promise<void> {
  try {
    // Bundlers find the files by this exact form.
    wasm ??= simd ? new URL("simd.wasm", import.meta.url) : new URL("plain.wasm", import.meta.url);
    if (wasm instanceof URL && wasm.protocol === "file:") {
      // Not an import, which bundlers would try to resolve for the browser.
      wasm = process.getBuiltinModule("fs").readFileSync(wasm);
    }
    host.memory = (await instantiate({ module_or_path: wasm })).memory;
  } catch (cause) {
    loading = undefined;
    const reason = `cannot load the module (${String(cause)}); give init() its URL or bytes`;
    throw new SamplerError("not_loaded", "wasm", reason, { cause });
  }
}

/** Loads the WebAssembly module. Later calls wait for the same one, and take no options. */
export async function init(options: InitOptions = {}): Promise<void> {
  const given = fields(options, "options", ["simd", "wasm"]);
  const { simd = WebAssembly.validate(new Uint8Array(SIMD_PROBE)), wasm } = given as InitOptions;
  const [first, second] = Object.keys(given);
  if (loading ? first : second) {
    throw new SamplerError("invalid_config", first, "give one option, to the first init() only");
  }
  await (loading ??= load(flag(simd, "simd"), wasm));
}
