/** Loads a WebAssembly module, once. */

import { fields } from "./check.js";
import { refuse, SamplerError } from "./error.js";
import type { InitOptions } from "./types.js";

export type Options = Pick<InitOptions, "wasm">;

type Source = NonNullable<Options["wasm"]>;

async function compile(source: unknown): Promise<WebAssembly.Module> {
  if (source instanceof URL && source.protocol === "file:" && "process" in globalThis) {
    // Not an import, which bundlers would try to resolve for the browser.
    source = process.getBuiltinModule("fs").readFileSync(source);
  }
  if (typeof source === "string" || source instanceof URL) source = await fetch(source);
  if (source instanceof Response) {
    if (!source.ok) throw new Error(`${source.status} for ${source.url}`);
    source = await source.arrayBuffer();
  }
  return source instanceof WebAssembly.Module
    ? source
    : WebAssembly.compile(source as BufferSource);
}

/** @internal */
export function cannotLoad(name: string, cause: unknown, advice: string): SamplerError {
  if (/Security.Policy|CSP/i.test(String(cause))) advice = "add 'wasm-unsafe-eval' to script-src";
  const reason = `cannot load ${name} (${String(cause)}); ${advice}`;
  return new SamplerError("not_loaded", "wasm", reason, { cause });
}

/**
 * @internal
 * The `init` of the entry whose module is the file `name`, which is usually found at `url()`.
 * Bundlers know that file by the exact form `new URL("name", import.meta.url)`.
 */
export function loader(
  name: string,
  url: () => Source,
  instantiate: (from: { module_or_path: WebAssembly.Module }) => Promise<unknown>,
): (options: Options) => Promise<void> {
  let loading: Promise<unknown> | undefined;
  const load = async ({ wasm }: Options) =>
    instantiate({ module_or_path: await compile(await Promise.resolve(wasm ?? url())) });

  return async (options) => {
    const given = fields(options, "options", ["wasm"]);
    if (loading && "wasm" in given) {
      refuse("wasm", "the module is loaded already; give this to the first call", "invalid_config");
    }
    await (loading ??= load(given).catch((cause: unknown) => {
      loading = undefined;
      throw cannotLoad(name, cause, "give init() its URL or bytes");
    }));
  };
}
