/** Stages, from their objects to the records of `src/chain.rs`. */

import * as check from "./check.js";
import { refuse } from "./error.js";

/** A stage's fields, all of them known and with the defaults filled in. */
export type Link = check.Fields & { stage: string };

/** What JavaScript keeps of a sampler's configuration. */
export interface Setup {
  chain: Link[];
  /** The custom stages, which the core knows by their places in this list. */
  customs: Link[];
  /** A stage for a restored bias list, if the chain has none to hold it. */
  looseBias?: Link;
}

/** What the user calls a parameter of the stage at a position, or that stage itself. */
export type Namer = (position: number, parameter?: string) => string;

const REQUIRED = undefined;
const BY_MASS = { p: REQUIRED, min_keep: 0 };
const BY_EPSILON = { epsilon: REQUIRED, min_keep: 0 };

/** Each stage's parameters and their defaults. Both orders are those of saved state. */
export const STAGES: Record<string, check.Fields> = {
  mask: {},
  logit_bias: { bias: [] },
  softcap: { cap: REQUIRED },
  penalties: { last_n: 64, repeat: 1, frequency: 0, presence: 0 },
  dry: { multiplier: REQUIRED, base: 1.75, allowed_length: 2, last_n: 64, breakers: [] },
  no_repeat_ngram: { n: REQUIRED, last_n: "all" },
  top_n_sigma: { n: REQUIRED },
  top_k: { k: REQUIRED },
  tail_free: { z: REQUIRED, min_keep: 0 },
  typical: BY_MASS,
  top_p: BY_MASS,
  min_p: BY_MASS,
  top_a: { a: REQUIRED, min_keep: 0 },
  epsilon: BY_EPSILON,
  eta: BY_EPSILON,
  xtc: { probability: REQUIRED, threshold: 0.1, min_keep: 0 },
  temperature: { t: REQUIRED },
  dynamic_temperature: { t: REQUIRED, delta: REQUIRED, exponent: 1 },
  custom: { name: REQUIRED, decide: REQUIRED, adjust: REQUIRED },
  greedy: {},
  dist: {},
  gumbel: {},
  mirostat: { tau: 5, eta: 0.1, m: 100 },
  mirostat_v2: { tau: 5, eta: 0.1 },
  adaptive_p: { target: REQUIRED, decay: 0.9 },
  custom_selector: { name: REQUIRED, select: REQUIRED },
};

export const NAMES = Object.keys(STAGES);

export const isCustom = (link: Link): boolean => link.stage.startsWith("custom");

const spell = (value: number) => (isFinite(value) ? value : value > 0 ? "inf" : "-inf");

/**
 * A checked stage as plain JSON, sharing no list with `link`. Custom ones stay as they are, since
 * they may have state.
 */
export function copyLink(link: Link): Link {
  if (isCustom(link)) return link;
  const copy = { ...link };
  for (const key in copy) if (typeof copy[key] === "bigint") copy[key] = Number(copy[key]);
  copy.bias &&= check.bias(link.bias, "").map(([token, value]) => [token, spell(value)]);
  copy.breakers &&= check.list(link.breakers, "", (breaker) => [...check.tokens(breaker, "")]);
  return copy;
}

/** What traces and errors call a stage. Before the first one there is the input. */
export const title = (link?: Link) => (link?.name ?? link?.stage ?? "input") as string;

/** Whether a parameter is a whole number. */
export const isCount = (stage: string, key: string): boolean =>
  /^(k|m|.*_.*)$/.test(key) || stage === "no_repeat_ngram";

export const path =
  (option: string): Namer =>
  (position, parameter) =>
    `${option}[${position}]${parameter ? "." + parameter : ""}`;

/** Copies a chain's stages. Custom ones are kept as they are, since they may have state. */
export function readChain(chain: unknown, option: string): Link[] {
  return check.list(chain, option, (item, position) => {
    const [link, name] = [item as Link | null, path(option)(position)];
    if (!link || !NAMES.includes(link.stage)) {
      refuse(`${name}.stage`, `unknown stage; use ${NAMES.join(", ")}`);
    }
    const defaults = STAGES[link.stage] as check.Fields;
    if (!isCustom(link)) {
      const known = ["stage", ...Object.keys(defaults)];
      return { ...defaults, ...check.fields(link, name, known, `${name}.`) } as Link;
    }
    if (typeof title(link) !== "string") check.expected(`${name}.name`, "a string", link.name);
    const needed = link.stage !== "custom" ? "select" : link.decide ? "decide" : "adjust";
    check.callable(link[needed], `${name}.${needed}`);
    return link;
  });
}

export function encode(chain: Link[], name: Namer): number[][] {
  let slot = 0;
  return chain.map((link, position) => {
    const record = [NAMES.indexOf(link.stage), slot, 0, 0, 0];
    if (isCustom(link)) return (slot++, record);
    Object.keys(STAGES[link.stage] as check.Fields).forEach((key, index) => {
      const [value, option] = [link[key], name(position, key)];
      if (key === "bias" || key === "breakers") return;
      record[index + 1] =
        key === "last_n" && (value === "all" || value === -1)
          ? check.MAX_U32
          : key === "k" && value === -1
            ? 0
            : (isCount(link.stage, key) ? check.whole : check.real)(value, option);
    });
    return record;
  });
}
