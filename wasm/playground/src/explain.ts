/** One step taken again, to account for every token: which stage removed it, or its last chance. */

import type { Candidate, Candidates } from "picosampler";
import type { Run, Step } from "./run.js";
import { KINDS, type Link } from "./stages.js";

/** How many of the model's favourites are listed, and how many of the chain's. */
const [FROM_MODEL, FROM_CHAIN] = [8, 3];

/** The model, the grammar or a stage, and what it left. */
export interface Level {
  title: string;
  /** In the chain; the model and a grammar that comes first have none. */
  position?: number;
  isActive: boolean;
  count: number;
  bits: number;
  /** How many tokens it removed, and what the model gave them in all. */
  removed: number;
  removedMass: number;
  /** What the model gave all the tokens that are left. */
  mass: number;
}

export interface Fate {
  token: number;
  before: number;
  after: number;
  removedBy?: Level;
}

export interface Explanation {
  levels: Level[];
  /** In the model's order: the favourites, the chosen token and the best that each stage removed. */
  listed: Fate[];
  /** All the other tokens together. */
  rest: { count: number; left: number; before: number; after: number };
}

const sum = (fates: Fate[], key: "before" | "after") =>
  fates.reduce((total, fate) => total + fate[key], 0);

const all = (candidates: Candidates) => candidates.top(candidates.count());

/** Ranking a large vocabulary is most of the work, and a slider asks about one row many times. */
let ranked: { logits: Float32Array; ranking: Candidate[] } | undefined;

export function explain(run: Run, index: number): Explanation {
  const { logits, options, token: chosen, alternatives } = run.steps[index] as Step;
  const { chain, grammar } = run.plan;
  const levels: Level[] = [];
  const notable = new Set([chosen]);
  let [fates, left]: [Fate[], Fate[]] = [[], []];

  const record = (survivors: Candidates, about: Pick<Level, "title" | "position" | "isActive">) => {
    const [count, bits] = [survivors.count(), survivors.entropy() / Math.LN2];
    const level = { ...about, count, bits, removed: left.length - count, removedMass: 0, mass: 0 };
    if (level.removed) {
      const kept = new Set(all(survivors).map(({ token }) => token));
      const gone = left.filter(({ token }) => !kept.has(token));
      for (const fate of gone) fate.removedBy = level;
      if (gone[0]) notable.add(gone[0].token);
      level.removedMass = sum(gone, "before");
      left = left.filter(({ removedBy }) => !removedBy);
    }
    level.mass = sum(left, "before");
    levels.push(level);
  };

  using sampler = run.samplerBefore(index);
  const final = sampler.sampleAnd(logits, (_, candidates) => all(candidates), {
    ...options,
    observe({ position, active }, survivors) {
      if (position >= 0) {
        const { stage } = chain[position] as Link;
        const isActive = stage === "mask" ? grammar !== undefined : active;
        return record(survivors, { title: KINDS[stage].title, position, isActive });
      }
      const raw = survivors.raw();
      if (ranked?.logits !== logits) ranked = { logits, ranking: all(raw) };
      left = fates = ranked.ranking.map((it) => ({
        token: it.token,
        before: it.probability,
        after: 0,
      }));
      record(raw, { title: "The model", isActive: true });
      if (grammar !== undefined && !chain.some(({ stage }) => stage === "mask")) {
        record(survivors, { title: KINDS.mask.title, isActive: true });
      }
    },
  });

  const chances = new Map(final.map(({ token, probability }) => [token, probability]));
  for (const fate of left) fate.after = chances.get(fate.token) ?? 0;
  for (const { token } of [...fates.slice(0, FROM_MODEL), ...alternatives.slice(0, FROM_CHAIN)]) {
    notable.add(token);
  }
  const others = fates.filter(({ token }) => !notable.has(token));
  const rest = {
    count: others.length,
    left: others.filter(({ removedBy }) => !removedBy).length,
    before: sum(others, "before"),
    after: sum(others, "after"),
  };
  return { levels, listed: fates.filter(({ token }) => notable.has(token)), rest };
}
