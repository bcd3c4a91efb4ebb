import { fields, flag } from "./check.js";
import { refuse } from "./error.js";
import { attach } from "./host.js";
import { loader } from "./side-module.js";
import type { InitOptions } from "./types.js";

/** A module whose one function has a local of type v128. */
const SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 10, 6, 1, 4, 1, 1, 123, 11,
];

/** Which build is loading or loaded, if one is. */
let isSimd: boolean | undefined;

type Finder = (isSimd?: boolean) => object;

let find: Finder = (simd) =>
  simd ? new URL("simd.wasm", import.meta.url) : new URL("plain.wasm", import.meta.url);

const load = loader(
  "the module",
  () => find(isSimd),
  (from) => attach(from.module_or_path),
);

/** @internal Loads other builds in place of the usual ones. */
export function useBuilds(finder: Finder): void {
  if (isSimd !== undefined) {
    refuse("", 'import "picosampler/full" before the first sampler is made', "not_loaded");
  }
  find = finder;
}

/** Loads the WebAssembly module. Later calls wait for the same one, and take no options. */
export async function init(options: InitOptions = {}): Promise<void> {
  const given = fields(options, "options", ["simd", "wasm"]);
  const { simd = WebAssembly.validate(new Uint8Array(SIMD_PROBE)), wasm } = given as InitOptions;
  const [first, second] = Object.keys(given);
  if (isSimd === undefined ? second : first) {
    refuse(first, "give one option, to the first init() only", "invalid_config");
  }
  isSimd ??= flag(simd, "simd");
  await load({ wasm }).catch((error: unknown) => {
    isSimd = undefined;
    throw error;
  });
}
