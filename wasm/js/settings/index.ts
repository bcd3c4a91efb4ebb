/** Other engines' settings files. They have a module of their own, which nothing else loads. */

export { SettingsError } from "./error.js";
export { init } from "./load.js";
export { type Dialect, type ReadOptions, readSettings, type Settings } from "./read.js";
export type { Source } from "./source.js";
