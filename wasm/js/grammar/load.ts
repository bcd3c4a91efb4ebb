import instantiate from "../../generated/grammar.js";
import { loader, type Options } from "../side-module.js";

let stack: { pointer: { value: number }; top: number } | undefined;

const load = loader(
  "grammar.wasm",
  () => new URL("grammar.wasm", import.meta.url),
  async (from) => {
    const exports = (await instantiate(from)) as unknown as Record<string, { value: number }>;
    const pointer = exports.__stack_pointer as { value: number };
    stack = { pointer, top: pointer.value };
  },
);

/** Loads `grammar.wasm`. Making a vocabulary does so too: call this only to say where it is. */
export const init = (options: Options = {}): Promise<void> => load(options);

/** @internal Empties the module's stack, which an overflow of JavaScript's leaves as it was. */
export function rewind(): void {
  if (stack) stack.pointer.value = stack.top;
}
