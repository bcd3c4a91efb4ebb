// An explicit chain with a stage and a selector of one's own.

import assert from "node:assert/strict";
import { init, Sampler } from "picosampler";
import type { Candidates, Chain, CustomSelector, CustomStage, Verdict } from "picosampler";

class Margin implements CustomStage {
  readonly stage = "custom";
  readonly name = "margin";

  constructor(private readonly margin: number) {}

  decide(candidates: Candidates): Verdict {
    return { keepAtLeast: candidates.top(1)[0].logit - this.margin };
  }
}

const favourEven: CustomStage = {
  stage: "custom",
  adjust: (token, logit) => (token % 2 ? logit : logit + 1),
};

const evenly: CustomSelector = {
  stage: "custom_selector",
  select(candidates, random) {
    const all = candidates.top(candidates.count());
    return all[Math.floor(random() * all.length)].token;
  },
};

const chain: Chain = [
  favourEven,
  { stage: "penalties", presence: 0.5, last_n: 16 },
  { stage: "top_p", p: 0.99, min_keep: 2 },
  new Margin(2),
  evenly,
];

await init({ simd: false });
const sampler = new Sampler({ chain, seed: 5 });
const logits = Float32Array.of(1, 4, 2.5, 3, -2, 0);

const seen: string[] = [];
const [token, odds] = sampler.sampleAnd(
  logits,
  (chosen, left) => [chosen, left.raw().get(chosen)?.probability ?? 0] as const,
  {
    mask: (id) => id !== 3,
    random: () => 0.75,
    observe: (stage, survivors) => seen.push(`${stage.name} ${survivors.count()}`),
  },
);
assert.deepEqual([token, odds.toFixed(2)], [0, "0.03"]);
assert.equal(seen.join(), "input 5,custom 5,penalties 5,top_p 4,margin 3,custom_selector 3");
sampler.dispose();

console.log("ok");
