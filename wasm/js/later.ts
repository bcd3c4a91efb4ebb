/** What the adapters and the one call must know of the stages of `picosampler/full`. */

import type { Fields } from "./check.js";
import { ROWS } from "./generated/later.js";
import { allOptions, isNamed, optionsOf } from "./options.js";
import { NAMES, parametersOf, readChain } from "./stages.js";

export const FULL_ADVICE = 'import "picosampler/full" for it';

/** Whether an option is one of theirs, and they have not been imported. */
export const needsFull = (option: string): boolean =>
  !allOptions().includes(option) &&
  Object.values(ROWS).some(([, parameters]) => parameters.some(([, , own]) => own === option));

/** Whether a stage of these options needs a list, such as `eos_token_id`, that it does not have. */
export function lacks(list: string, given: Fields): boolean {
  if (list in given) return false;
  if (!given.chain) {
    return NAMES.some((stage) => isNamed(stage, given) && optionsOf(stage).includes(list));
  }
  return readChain(given.chain, "chain").some((link) =>
    parametersOf(link.stage).some(
      ([key, , own]) => own === list && (link[key] as unknown[] | null)?.length === 0,
    ),
  );
}
