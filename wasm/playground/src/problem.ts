/** Faults in the settings, in the page's own words. */

import { SamplerError } from "picosampler";
import { KINDS, type Link } from "./stages.js";

/** A field, or a stage's position in the chain. */
export type Place = "prompt" | "system" | "seed" | "length" | "stops" | "grammar" | number;

/** A fault, and where to show it. */
export class Problem extends Error {
  constructor(
    readonly place: Place,
    message: string,
    /** The parameter or entry at fault, or the index into the grammar's text. */
    readonly detail?: string | number,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** What the package says, without the option that it starts with. */
export const reasonOf = (error: SamplerError): string =>
  error.message.replace(`${error.option}: `, "");

/** The package's refusal of a chain, moved to the stage that it names and put in its labels. */
export function located(error: unknown, chain: readonly Pick<Link, "stage">[]): unknown {
  if (!(error instanceof SamplerError)) return error;
  const [, position, key] = /^chain\[(\d+)\](?:\.(\w+))?/.exec(error.option ?? "") ?? [];
  const link = chain[Number(position)];
  if (!link) return error;
  const { parameters } = KINDS[link.stage];
  const labelOf = (word?: string) => parameters.find(({ key }) => key === word)?.label;
  const reason = reasonOf(error)
    .replace(new RegExp(`^${key} (?=must)`), "it ")
    .replace(/\w+/g, (word) => labelOf(word) ?? word);
  const label = labelOf(key);
  return new Problem(Number(position), label ? `${label}: ${reason}` : reason, key);
}
