import { expected } from "../check.js";
import type { Sampler } from "../index.js";

export { callable, expected, fields, token, whole } from "../check.js";

/** The likely mistake is a promise that was not awaited. */
export function sampler(value: unknown): void {
  if (!(value as Partial<Sampler> | undefined)?.forRow) expected("sampler", "a Sampler", value);
}
