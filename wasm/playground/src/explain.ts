/** One step taken again, to account for every token: which stages moved it, and which removed it. */

import type { Candidate, Candidates, StageInfo } from "picosampler";
import type { PlannedStage } from "./plan.js";
import type { Run, Step } from "./run.js";
import { isEarly, KINDS } from "./stages.js";

/** How many of the model's favourites are listed, and how many of the chain's. */
const [FROM_MODEL, FROM_CHAIN] = [8, 3];

/** Some tokens, and what the model gave them in all. */
export interface Share {
  count: number;
  mass: number;
}

/** The model, the grammar or a stage, and what it did. */
export interface Level {
  title: string;
  /** In the chain; the model and a grammar that comes first have none. */
  position?: number;
  isActive: boolean;
  bits: number;
  left: Share;
  removed: Share;
  /** Only a stage that picks on particular tokens has these. */
  lowered?: Share;
  raised?: Share;
}

export interface Fate {
  token: number;
  before: number;
  after: number;
  /** After the stages so far. */
  logit: number;
  /** What stages added to the logit. */
  shifts: { level: Level; by: number }[];
  removedBy?: Level;
}

export interface Explanation {
  levels: Level[];
  /** In the model's order: the favourites, the chosen token and the best that each stage hit. */
  listed: Fate[];
  /** All the other tokens together. */
  rest: { count: number; left: number; before: number; after: number };
}

const sum = (fates: Fate[], key: "before" | "after") =>
  fates.reduce((total, fate) => total + fate[key], 0);

const all = (candidates: Candidates) => candidates.top(candidates.count());

/** Ranking a large vocabulary is most of the work, and a slider asks about one row many times. */
let ranked: { logits: Float32Array; ranking: Candidate[] } | undefined;

/** Every token's fate, brought up to date a level at a time. */
class Ledger {
  readonly levels: Level[] = [];
  readonly notable = new Set<number>();
  readonly fates: Fate[];
  left: Fate[];

  constructor(ranking: Candidate[]) {
    this.left = this.fates = ranking.map(({ token, logit, probability }) => {
      return { token, logit, before: probability, after: 0, shifts: [] };
    });
  }

  /** `logits` says whether the level may change them, and whether to list the changes. */
  record(
    survivors: Candidates,
    about: Pick<Level, "title" | "position" | "isActive">,
    logits?: "follow" | "list",
  ): void {
    const none = { count: 0, mass: 0 };
    const level: Level = {
      ...about,
      bits: survivors.entropy() / Math.LN2,
      left: none,
      removed: none,
    };
    if (logits || survivors.count() !== this.left.length) {
      const now = new Map(all(survivors).map(({ token, logit }) => [token, logit]));
      const gone = this.left.filter(({ token }) => !now.has(token));
      for (const fate of gone) fate.removedBy = level;
      level.removed = this.#note(gone);
      this.left = this.left.filter(({ removedBy }) => !removedBy);
      if (logits === "list") this.#listShifts(level, now);
      for (const fate of this.left) fate.logit = now.get(fate.token) as number;
    }
    level.left = { count: this.left.length, mass: sum(this.left, "before") };
    this.levels.push(level);
  }

  #listShifts(level: Level, now: Map<number, number>): void {
    const [lowered, raised]: [Fate[], Fate[]] = [[], []];
    for (const fate of this.left) {
      const by = (now.get(fate.token) as number) - fate.logit;
      if (!by) continue;
      fate.shifts.push({ level, by });
      (by < 0 ? lowered : raised).push(fate);
    }
    [level.lowered, level.raised] = [this.#note(lowered), this.#note(raised)];
  }

  /** Sums up some tokens, and has the best of them listed. */
  #note(fates: Fate[]): Share {
    if (fates[0]) this.notable.add(fates[0].token);
    return { count: fates.length, mass: sum(fates, "before") };
  }
}

export function explain(run: Run, index: number): Explanation {
  const { logits, options, token: chosen, alternatives, forcedBy } = run.steps[index] as Step;
  const { chain, rules } = run.plan;
  const lastEarly = chain.findLastIndex(({ stage }) => isEarly(stage));
  let ledger = new Ledger([]);

  const titleAt = (position: number) => KINDS[(chain[position] as PlannedStage).stage].title;

  const observeInput = (survivors: Candidates) => {
    const raw = survivors.raw();
    if (ranked?.logits !== logits) ranked = { logits, ranking: all(raw) };
    ledger = new Ledger(ranked.ranking);
    ledger.record(raw, { title: "The model", isActive: true });
    if (forcedBy !== undefined) {
      ledger.record(survivors, { title: titleAt(forcedBy), position: forcedBy, isActive: true });
    } else if (rules && !chain.some(({ stage }) => stage === "mask")) {
      ledger.record(survivors, { title: KINDS.mask.title, isActive: true });
    }
  };

  const observeStage = ({ position, active }: StageInfo, survivors: Candidates) => {
    const { stage } = chain[position] as PlannedStage;
    const isActive = stage === "mask" ? rules !== undefined : active;
    const edits = isActive && ["Edit", "Temperature"].includes(KINDS[stage].role);
    // Guidance moves every logit to another scale, so its shifts would say nothing.
    const changes = isEarly(stage) && stage !== "guidance" ? "list" : "follow";
    const about = { title: titleAt(position), position, isActive };
    ledger.record(survivors, about, edits && position <= lastEarly ? changes : undefined);
  };

  using sampler = run.samplerBefore(index);
  const final = sampler.sampleAnd(logits, (_, candidates) => all(candidates), {
    ...options,
    observe(info, survivors) {
      if (info.position < 0) observeInput(survivors);
      else if (forcedBy === undefined) observeStage(info, survivors);
    },
  });

  const { levels, fates, left, notable } = ledger;
  const chances = new Map(final.map(({ token, probability }) => [token, probability]));
  for (const fate of left) fate.after = chances.get(fate.token) ?? 0;
  notable.add(chosen);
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
