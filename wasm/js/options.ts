/** From an options object to a chain. */

import * as check from "./check.js";
import { refuse } from "./error.js";
import * as stages from "./stages.js";
import { blank, isSelector, type Link, NAMES, type Namer, parametersOf } from "./stages.js";

export const optionsOf = (stage: string) =>
  parametersOf(stage).flatMap(([, , option]) => option || []);

const everyUse = () => NAMES.flatMap(optionsOf);

/** An option of several stages, such as `min_keep`, turns none of them on. */
const isShared = (option: string) => everyUse().filter((use) => use === option).length > 1;

/** A function, since `full.ts` may add stages. */
export const allOptions = () => ["chain", "seed", "do_sample", "mirostat", ...new Set(everyUse())];

/** Whether the options turn a stage on. */
export const isNamed = (stage: string, given: check.Fields): boolean =>
  optionsOf(stage).some((option) => option in given && !isShared(option));

/** The stages that a call can override by name, turned off. */
const NEUTRAL: Record<string, check.Fields> = {
  top_k: { k: 0 },
  top_p: { p: 1 },
  min_p: { p: 0 },
  temperature: { t: 1 },
  dynamic_temperature: { t: 1 },
};

/** The selector that the options ask for, if any. */
function selector({ do_sample = true, mirostat = 0, adaptive_target }: check.Fields) {
  const [first, second] = [
    !check.flag(do_sample, "do_sample") && "greedy",
    [false, "mirostat", "mirostat_v2"][check.whole(mirostat, "mirostat", 2)],
    adaptive_target !== undefined && "adaptive_p",
  ].filter(Boolean) as string[];
  if (second) {
    const option = second === "adaptive_p" ? "adaptive_target" : "mirostat";
    refuse(option, `the options also select ${first}; keep one of them`);
  }
  return first;
}

/** The stages named, and those that a call can override by name. */
function namedChain(given: check.Fields): Link[] {
  const unwanted = "dynatemp_range" in given ? "temperature" : "dynamic_temperature";
  const wanted = NAMES.filter(
    (stage) =>
      !isSelector(stage) && stage !== unwanted && (NEUTRAL[stage] || isNamed(stage, given)),
  );
  return [...wanted, "dist"].map((stage) => ({ ...blank(stage), ...NEUTRAL[stage] }));
}

/** The chain that checked options stand for, and the user's names for its parts. */
export function resolve(given: check.Fields): [Link[], Namer] {
  // As in transformers, a count of new tokens replaces that of all.
  if ("min_new_tokens" in given) delete given.min_length;
  if ("max_new_tokens" in given) delete given.max_length;
  const explicit = "chain" in given;
  const chain = explicit ? stages.readChain(given.chain, "chain") : namedChain(given);
  const last = chain.length - 1;
  const wanted = selector(given);
  const current = chain[last]?.stage ?? "";
  if (isSelector(current)) {
    const turnedOff =
      current === "greedy"
        ? given.do_sample
        : current.startsWith("mirostat") && given.mirostat === 0;
    if (wanted ? wanted !== current : turnedOff) chain[last] = blank(wanted ?? "dist");
  }

  for (const option of new Set(everyUse())) {
    if (!(option in given)) continue;
    const links = chain.filter(({ stage }) => optionsOf(stage).includes(option));
    if (!links.length) refuse(option, "no stage of the chain takes it; turn one on or add one");
    for (const link of links) {
      if (
        given[option] &&
        !("eos_token_id" in given) &&
        (link.end_tokens as [] | undefined)?.length === 0
      ) {
        refuse(option, "it needs eos_token_id too");
      }
      for (const [key, , own] of parametersOf(link.stage)) {
        if (own === option) link[key] = given[option];
      }
    }
  }

  const name: Namer = (position, parameter) =>
    parametersOf((chain[position] as Link).stage).find(
      ([key, , option]) => key === parameter && (!explicit || option in given),
    )?.[2] || stages.path("chain")(position, parameter);
  return [chain, name];
}
