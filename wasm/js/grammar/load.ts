import instantiate from "../../generated/grammar.js";
import { loader, type Options } from "../side-module.js";

// Bundlers find the file by this exact form.
const load = loader("grammar.wasm", () => new URL("grammar.wasm", import.meta.url), instantiate);

/** Loads `grammar.wasm`. Making a vocabulary does so too: call this only to say where it is. */
export const init = (options: Options = {}): Promise<void> => load(options);
