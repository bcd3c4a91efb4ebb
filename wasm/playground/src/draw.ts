/** One step's sampling, watched stage by stage. */

import { type CallOptions, type Candidate, type Sampler, SamplerError } from "picosampler";
import { forces, type Plan } from "./plan.js";
import { Problem, reasonOf } from "./problem.js";
import { isEarly } from "./stages.js";

const ALTERNATIVES = 6;

/** What a step is sampled from. */
export interface Input {
  logits: Float32Array;
  options: CallOptions;
}

export interface Draw {
  token: number;
  /** The token's probability before any stage, and after all of them. */
  before: number;
  after: number;
  /** How many tokens reached the selector, and the best of them. */
  count: number;
  alternatives: Candidate[];
  /** The positions of the early stages that changed the best few tokens, and the very best. */
  touchedBy: number[];
  overruledBy: number[];
}

export function draw(sampler: Sampler, { logits, options }: Input, { chain }: Plan): Draw {
  const effects = { touchedBy: [] as number[], overruledBy: [] as number[] };
  const lastEarly = chain.findLastIndex(({ stage }) => isEarly(stage));
  let best: Candidate[] = [];
  const observe: CallOptions["observe"] = ({ position }, survivors) => {
    if (position > lastEarly) return;
    const earlier = best;
    best = survivors.top(ALTERNATIVES);
    const differs = ({ token, logit }: Candidate, at: number) =>
      token !== best[at]?.token || logit !== best[at].logit;
    if (earlier.some(differs)) effects.touchedBy.push(position);
    if (earlier[0] && earlier[0].token !== best[0]?.token) effects.overruledBy.push(position);
  };
  return sampler.sampleAnd(
    logits,
    (token, candidates) => ({
      token,
      before: candidates.raw().get(token)?.probability ?? 0,
      after: candidates.get(token)?.probability ?? 0,
      count: candidates.count(),
      alternatives: candidates.top(ALTERNATIVES),
      ...effects,
    }),
    lastEarly < 0 ? options : { ...options, observe },
  );
}

/** How many tokens the input and then each stage leave, as far as the step gets. */
export function countsAlong(sampler: Sampler, { logits, options }: Input): number[] {
  const counts: number[] = [];
  try {
    sampler.sample(logits, { ...options, observe: (_, left) => counts.push(left.count()) });
  } catch (error) {
    if (!(error instanceof SamplerError)) throw error;
  }
  return counts;
}

/** A failed step, counted from 1, as a problem of the stage or the rules at fault. */
export function diagnose(error: SamplerError, counts: number[], plan: Plan, step: number): Error {
  const { chain, rules } = plan;
  const passed = counts.filter(Boolean).length - 1;
  // The error names only a kind of stage, of which the chain may have several.
  const position = chain.findIndex(({ stage }, at) => stage === error.option && at >= passed);
  const isLate = (at: number) => chain.slice(0, Math.max(at, 0)).some((it) => !isEarly(it.stage));
  const problem = (place: Problem["place"], words: string) =>
    new Problem(place, `At token ${step}, ${words}.`);

  if (error.option === "allow" || error.option === "mask") {
    const advice = isLate(passed) ? ". Move the Grammar stage above the cuts" : "";
    return problem("grammar", `it allows none of the tokens left${advice}`);
  }
  const link = chain[position];
  if (!link) return error;
  if (error.code !== "no_candidates") return problem(position, reasonOf(error));
  if (forces(link))
    return problem(position, `the ${rules?.notation} forbids the token that it forces`);
  const cause = isLate(position)
    ? "the cuts had left. Move it above them"
    : `was left${rules ? ` by the ${rules.notation}` : ""}. Loosen it`;
  return problem(position, `it removed every token that ${cause}`);
}
