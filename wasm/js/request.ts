/** A call's options, written as `Call` in `src/sample.rs`. */

import * as check from "./check.js";
import { refuse } from "./error.js";
import { putLogits } from "./logits.js";
import { ABSENT, type List, put, putBias, putBreakers, putNumbers, putRecords } from "./memory.js";
import { encode, isCustom, path, readChain } from "./stages.js";

type Writer = (value: unknown, option: string) => number | List;

const callback: Writer = (value, option) => (check.callable(value, option), 1);

const NUMBERS: Record<string, Writer> = {
  vocabulary: check.whole,
  temperature: check.real,
  top_k: check.whole,
  top_p: check.real,
  min_p: check.real,
  u: check.real,
  mask: callback,
  random: callback,
  observe: callback,
};

const LISTS: Record<string, Writer> = {
  with(value, option) {
    const changes = readChain(value, option);
    const hasList = (list: unknown) => list && (list as unknown[]).length !== 0;
    if (changes.some((link) => isCustom(link) || hasList(link.bias ?? link.breakers))) {
      refuse(option, "it takes no custom stage, bias or breakers");
    }
    return putRecords(encode(changes, path(option)));
  },
  ban: (value, option) => put(check.tokens(value, option).sort()),
  logit_bias: putBias,
  allow: (value, option) =>
    ArrayBuffer.isView(value) && check.typeName(value) === "Uint32Array"
      ? put(value as Uint32Array)
      : check.expected(option, "a Uint32Array", value),
  dry_sequence_breakers: putBreakers,
};

const WRITERS = Object.entries({ ...NUMBERS, ...LISTS });

export const CALL_OPTIONS = [...WRITERS.map(([option]) => option), "scale", "zero_point", "format"];

export function putCall(logits: unknown, given: check.Fields): number {
  if ("u" in given && "random" in given) refuse("u", "give either u or random");
  // First, while an array in the module's memory cannot yet have been detached.
  const call: number[] = putLogits(logits, given);
  for (const [option, write] of WRITERS) {
    const absent = LISTS[option] ? ABSENT : NaN;
    const field = option in given ? write(given[option], option) : absent;
    if (typeof field === "number") call.push(field);
    else call.push(field[0], field[1]);
  }
  return putNumbers(call);
}
