import instantiate from "../../generated/settings.js";
import { loader, type Options } from "../side-module.js";

// Bundlers find the file by this exact form.
const load = loader("settings.wasm", () => new URL("settings.wasm", import.meta.url), instantiate);

/** Loads `settings.wasm`. Reading settings does so too: call this only to say where it is. */
export const init = (options: Options = {}): Promise<void> => load(options);
