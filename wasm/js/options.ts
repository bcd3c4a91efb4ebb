/** From an options object to a chain. */

import * as check from "./check.js";
import { refuse } from "./error.js";
import { type Link, NAMES, type Namer, path, readChain, STAGES } from "./stages.js";

/** The stage and the parameter that each option sets. */
const SETS: Record<string, [stage: string, parameter: string]> = {
  logit_bias: ["logit_bias", "bias"],
  repetition_penalty: ["penalties", "repeat"],
  frequency_penalty: ["penalties", "frequency"],
  presence_penalty: ["penalties", "presence"],
  repeat_last_n: ["penalties", "last_n"],
  dry_multiplier: ["dry", "multiplier"],
  dry_base: ["dry", "base"],
  dry_allowed_length: ["dry", "allowed_length"],
  dry_penalty_last_n: ["dry", "last_n"],
  dry_sequence_breakers: ["dry", "breakers"],
  no_repeat_ngram_size: ["no_repeat_ngram", "n"],
  top_n_sigma: ["top_n_sigma", "n"],
  top_k: ["top_k", "k"],
  tfs_z: ["tail_free", "z"],
  typical_p: ["typical", "p"],
  top_p: ["top_p", "p"],
  min_p: ["min_p", "p"],
  top_a: ["top_a", "a"],
  epsilon_cutoff: ["epsilon", "epsilon"],
  eta_cutoff: ["eta", "epsilon"],
  xtc_probability: ["xtc", "probability"],
  xtc_threshold: ["xtc", "threshold"],
  min_keep: ["", "min_keep"],
  temperature: ["temperature", "t"],
  dynatemp_range: ["temperature", "delta"],
  dynatemp_exponent: ["temperature", "exponent"],
  mirostat_tau: ["mirostat", "tau"],
  mirostat_eta: ["mirostat", "eta"],
  adaptive_target: ["adaptive_p", "target"],
  adaptive_decay: ["adaptive_p", "decay"],
};

const SETTERS = Object.entries(SETS);

export const OPTIONS = ["chain", "seed", "do_sample", "mirostat", ...Object.keys(SETS)];

const blank = (stage: string): Link => ({ stage, ...STAGES[stage] });

/** Both temperatures are one family, and so are both Mirostats. */
const isOf = ({ stage }: Link, family: string): boolean =>
  !family || stage.replace(/dynamic_|_v2/, "") === family;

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

/** The stages named, and the four that a call can override by name. */
function namedChain(given: check.Fields): Link[] {
  const named = SETTERS.filter(([option]) => option in given).map(([, [stage]]) => stage);
  const dynamic = "dynatemp_range" in given;
  const neutral: Record<string, check.Fields> = {
    top_k: { k: 0 },
    top_p: { p: 1 },
    min_p: { p: 0 },
  };
  return [
    ...NAMES.slice(0, NAMES.indexOf("temperature"))
      .filter((stage) => named.includes(stage) || neutral[stage])
      .map((stage) => ({ ...blank(stage), ...neutral[stage] })),
    { ...blank(dynamic ? "dynamic_temperature" : "temperature"), t: 1 },
    blank("dist"),
  ];
}

/** The chain that checked options stand for, and the user's names for its parts. */
export function resolve(given: check.Fields): [Link[], Namer] {
  const explicit = "chain" in given;
  const chain = explicit ? readChain(given.chain, "chain") : namedChain(given);
  const last = chain.length - 1;
  const wanted = selector(given);
  const current = chain[last]?.stage ?? "";
  if (NAMES.indexOf(current) >= NAMES.indexOf("greedy")) {
    const turnedOff =
      current === "greedy"
        ? given.do_sample
        : current.startsWith("mirostat") && given.mirostat === 0;
    if (wanted ? wanted !== current : turnedOff) chain[last] = blank(wanted ?? "dist");
  }

  const sets = (link: Link, [stage, parameter]: [string, string]) =>
    isOf(link, stage) && parameter in (STAGES[link.stage] as check.Fields);
  for (const [option, target] of SETTERS) {
    if (!(option in given)) continue;
    const links = chain.filter((link) => sets(link, target));
    if (!links.length) refuse(option, "no stage of the chain takes it; turn one on or add one");
    for (const link of links) link[target[1]] = given[option];
  }

  const name: Namer = (position, parameter) =>
    SETTERS.find(
      ([option, target]) =>
        (!explicit || option in given) &&
        sets(chain[position] as Link, target) &&
        target[1] === parameter,
    )?.[0] ?? path("chain")(position, parameter);
  return [chain, name];
}
