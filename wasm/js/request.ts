/** A call's options, written as `Call` in `src/sample.rs`. */

import { LogitsBuffer } from "./buffer.js";
import * as check from "./check.js";
import { putDraft } from "./draft.js";
import { refuse } from "./error.js";
import { putLogits } from "./logits.js";
import { type List, put, putBias, putBreakers, putNumbers, putRecords } from "./memory.js";
import { encode, isCustom, listsOf, path, readChain } from "./stages.js";

/** `size` is the number of logits in use. */
type Writer = (value: unknown, option: string, size: number, given: check.Fields) => number | List;

const needsFull: Writer = (_, option) => refuse(option, 'import "picosampler/full" for it');

const callback: Writer = (value, option) => (check.callable(value, option), 1);

export const arrayOf = (logits: unknown): unknown =>
  logits instanceof LogitsBuffer ? logits.array : logits;

/** In the order of `Call`'s fields. */
export const WRITERS: Record<string, Writer> = {
  temperature: check.real,
  top_k: (value, option) => (value === -1 ? 0 : check.whole(value, option)),
  top_p: check.real,
  min_p: check.real,
  u: check.draw,
  mask: callback,
  random: callback,
  observe: callback,
  with(value, option) {
    const changes = readChain(value, option);
    const hasList = listsOf(changes).some(
      ([, link, key]) => (link[key] as unknown[] | null)?.length !== 0,
    );
    if (hasList || changes.some(isCustom)) refuse(option, "it takes no custom stage and no list");
    return putRecords(encode(changes, path(option)));
  },
  ban: (value, option) => put(check.tokens(value, option).sort()),
  logit_bias: putBias,
  allow(value, option, size) {
    const words = check.array(value, option, Uint32Array);
    check.whole(words.length, `${option}.length`, check.MAX_U32, Math.ceil(size / 32));
    return put(words);
  },
  dry_sequence_breakers: putBreakers,
  draft: putDraft,
  // `full.ts` replaces these two.
  texts: needsFull,
  second_row: needsFull,
};

const WRITTEN = Object.keys(WRITERS);
const NOTHING_GIVEN = WRITTEN.flatMap(() => [0, 0]);

export const CALL_OPTIONS = [...WRITTEN, "vocabulary", "scale", "zero_point", "format"];

export function putCall(logits: unknown, given: check.Fields): number {
  if ("u" in given && "random" in given) refuse("u", "give either u or random");
  // First, while an array in the module's memory cannot yet have been detached.
  const [address, length] = putLogits(arrayOf(logits), given);
  const { vocabulary = length } = given;
  const size = check.whole(vocabulary, "vocabulary", length, 1);
  const call = [address, size, ...NOTHING_GIVEN];
  for (const option in given) {
    const field = WRITERS[option]?.(given[option], option, size, given);
    if (field === undefined) continue;
    call.splice(2 + 2 * WRITTEN.indexOf(option), 2, ...(Array.isArray(field) ? field : [1, field]));
  }
  return putNumbers(call);
}
