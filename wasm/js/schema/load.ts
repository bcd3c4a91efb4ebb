import instantiate from "../../generated/schema.js";
import { loader, type Options } from "../side-module.js";

const load = loader("schema.wasm", () => new URL("schema.wasm", import.meta.url), instantiate);

/** Loads `schema.wasm`. Compiling does so too: call this only to say where it is. */
export const init = (options: Options = {}): Promise<void> => load(options);
