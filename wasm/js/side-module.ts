/** Loads a module that one entry of the package has to itself. */

import { fields } from "./check.js";
import { refuse, SamplerError } from "./error.js";
import type { InitOptions } from "./types.js";

export type Options = Pick<InitOptions, "wasm">;

type Source = NonNullable<Options["wasm"]>;

/** The `init` of the entry whose module is the file `name`, which is usually found at `url()`. */
export function loader(
  name: string,
  url: () => URL,
  instantiate: (from: { module_or_path: Source }) => Promise<unknown>,
): (options: Options) => Promise<void> {
  let loading: Promise<unknown> | undefined;

  async function load({ wasm }: Options): Promise<unknown> {
    const source = wasm ?? url();
    const isFile = source instanceof URL && source.protocol === "file:";
    return instantiate({
      module_or_path: isFile ? process.getBuiltinModule("fs").readFileSync(source) : source,
    });
  }

  return async (options) => {
    const given = fields(options, "options", ["wasm"]);
    if (loading && "wasm" in given) {
      refuse("wasm", "the module is loaded already; give this to the first call", "invalid_config");
    }
    await (loading ??= load(given).catch((cause: unknown) => {
      loading = undefined;
      const reason = `cannot load ${name} (${String(cause)}); give init() its URL or bytes`;
      throw new SamplerError("not_loaded", "wasm", reason, { cause });
    }));
  };
}
