import instantiate from "../../generated/grammar.js";
import { fields } from "../check.js";
import { refuse, SamplerError } from "../error.js";
import type { InitOptions } from "../types.js";

type Options = Pick<InitOptions, "wasm">;

let loading: Promise<unknown> | undefined;

async function load({ wasm }: Options): Promise<unknown> {
  // Bundlers find the file by this exact form.
  const source = wasm ?? new URL("grammar.wasm", import.meta.url);
  const isFile = source instanceof URL && source.protocol === "file:";
  return instantiate({
    module_or_path: isFile ? process.getBuiltinModule("fs").readFileSync(source) : source,
  });
}

/** Loads `grammar.wasm`. Making a vocabulary does so too: call this only to say where it is. */
export async function init(options: Options = {}): Promise<void> {
  const given = fields(options, "options", ["wasm"]);
  if (loading && "wasm" in given) {
    refuse("wasm", "the module is loaded already; give this to the first call", "invalid_config");
  }
  await (loading ??= load(given).catch((cause: unknown) => {
    loading = undefined;
    const reason = `cannot load grammar.wasm (${String(cause)}); give init() its URL or bytes`;
    throw new SamplerError("not_loaded", "wasm", reason, { cause });
  }));
}
