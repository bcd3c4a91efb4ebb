/** Stop strings and sequences. They need no grammar module, and load no file. */

export type { Decoder } from "./speller.js";
export { type Stop, type StopOptions, Stops } from "./stops.js";
export { stoppingCriteria } from "./transformers.js";
