import assert from "node:assert/strict";
import { test } from "node:test";
import { createSampler, presets, Sampler } from "../../pkg/index.js";
import { QUARTET, seeded, survivors, text, WIDE } from "./support.mjs";

const NEUTRAL = new Sampler().chain;
const isNeutral = (link) => NEUTRAL.some((other) => JSON.stringify(other) === JSON.stringify(link));

/** Options, and the one stage that they stand for. */
const MEANINGS = [
  [{ logit_bias: [[3, 2]] }, { stage: "logit_bias", bias: [[3, 2]] }],
  [
    { repetition_penalty: 1.2, frequency_penalty: 0.3, presence_penalty: 0.4, repeat_last_n: 9 },
    { stage: "penalties", repeat: 1.2, frequency: 0.3, presence: 0.4, last_n: 9 },
  ],
  [
    {
      dry_multiplier: 0.8,
      dry_base: 2,
      dry_allowed_length: 3,
      dry_penalty_last_n: -1,
      dry_sequence_breakers: [[4]],
    },
    { stage: "dry", multiplier: 0.8, base: 2, allowed_length: 3, last_n: -1, breakers: [[4]] },
  ],
  [{ no_repeat_ngram_size: 2 }, { stage: "no_repeat_ngram", n: 2, last_n: "all" }],
  [{ top_n_sigma: 1 }, { stage: "top_n_sigma", n: 1 }],
  [{ top_k: 5 }, { stage: "top_k", k: 5 }],
  [{ tfs_z: 0.9 }, { stage: "tail_free", z: 0.9, min_keep: 0 }],
  [{ typical_p: 0.5 }, { stage: "typical", p: 0.5, min_keep: 0 }],
  [{ top_p: 0.5 }, { stage: "top_p", p: 0.5, min_keep: 0 }],
  [{ min_p: 0.5 }, { stage: "min_p", p: 0.5, min_keep: 0 }],
  [{ top_a: 20 }, { stage: "top_a", a: 20, min_keep: 0 }],
  [{ epsilon_cutoff: 0.01 }, { stage: "epsilon", epsilon: 0.01, min_keep: 0 }],
  [{ eta_cutoff: 0.01 }, { stage: "eta", epsilon: 0.01, min_keep: 0 }],
  [
    { xtc_probability: 0.5, xtc_threshold: 0.01 },
    { stage: "xtc", probability: 0.5, threshold: 0.01, min_keep: 0 },
  ],
  [{ temperature: 0.3 }, { stage: "temperature", t: 0.3 }],
  [
    { temperature: 0.6, dynatemp_range: 0.2, dynatemp_exponent: 2 },
    { stage: "dynamic_temperature", t: 0.6, delta: 0.2, exponent: 2 },
  ],
  [{ do_sample: false }, { stage: "greedy" }],
  [
    { mirostat: 1, mirostat_tau: 3 },
    { stage: "mirostat", tau: 3, eta: 0.1, m: 100 },
  ],
  [
    { mirostat: 2, mirostat_eta: 0.2 },
    { stage: "mirostat_v2", tau: 5, eta: 0.2 },
  ],
  [
    { adaptive_target: 0.01, adaptive_decay: 0.5 },
    { stage: "adaptive_p", target: 0.01, decay: 0.5 },
  ],
];

test("each option sets its stage, and the chain read back gives the same tokens", () => {
  for (const [options, stage] of MEANINGS) {
    const sampler = seeded(options);
    assert.deepEqual(
      sampler.chain.filter((link) => !isNeutral(link)),
      [stage],
    );
    assert.deepEqual(text(seeded({ chain: sampler.chain })), text(sampler));
  }
});

test("options run in llama.cpp's order, and a chain in its own", () => {
  const [cut, heat] = [
    { stage: "top_p", p: 0.6 },
    { stage: "temperature", t: 100 },
  ];
  assert.deepEqual(survivors(seeded({ temperature: 100, top_p: 0.6 })), [0, 1]);
  assert.deepEqual(survivors(seeded({ chain: [heat, cut, { stage: "dist" }] })), [0, 1, 2]);
  assert.deepEqual(survivors(seeded({ top_p: 0, min_keep: 3 })), [0, 1, 2]);
});

test("options change a preset's stages, and leave the preset alone", () => {
  const before = structuredClone(presets);
  const changed = seeded({ chain: presets.llama_cpp, top_k: 9, repetition_penalty: 1.5 });
  const named = { top_k: 9, top_p: 0.95, min_p: 0.05, temperature: 0.8, repetition_penalty: 1.5 };
  assert.deepEqual(text(changed), text(seeded(named)));
  assert.deepEqual(text(seeded({ chain: presets.transformers })), text(seeded({ top_k: 50 })));
  assert.deepEqual(survivors(seeded({ chain: presets.cactus })), [0, 1, 2]);
  assert.deepEqual(presets, before);
});

test("a seed is a number or a bigint of 64 bits, and without one texts differ", async () => {
  const texts = [42, 42n, 42n + 2n ** 63n].map((seed) => text(new Sampler({ seed })));
  assert.deepEqual(texts[0], texts[1]);
  assert.notDeepEqual(texts[0], texts[2]);
  const unseeded = await createSampler({ seed: undefined });
  const first = text(unseeded);
  assert.deepEqual(text(new Sampler({ seed: unseeded.seed })), first);
  assert.notDeepEqual(text(new Sampler()), first);
});

test("a bias is an object, a map or pairs, of any length and order", () => {
  const pairs = Array.from({ length: 299 }, (_, i) => [299 - i, -Infinity]);
  for (const logit_bias of [pairs, new Map(pairs), Object.fromEntries(pairs)]) {
    assert.deepEqual(survivors(seeded({ logit_bias }), {}, WIDE), [0]);
    assert.deepEqual(survivors(seeded(), { logit_bias }, WIDE), [0]);
  }
});

test("a call's values hold for that call only", () => {
  const sampler = seeded();
  for (const [options, expected] of [
    [{ top_k: 1 }, [0]],
    [{ top_p: 0.6 }, [0, 1]],
    [{ min_p: 0.4 }, [0, 1, 2]],
    [{ temperature: 0 }, [0]],
    [{ with: [{ stage: "top_p", p: 0, min_keep: 2 }] }, [0, 1]],
    [{ ban: [2n, 0] }, [1, 3]],
    [{ logit_bias: { 3: 5 } }, [3, 0, 1, 2]],
    [{ allow: Uint32Array.of(0b0110) }, [1, 2]],
    [{ mask: (token) => token > 1 }, [2, 3]],
    [{ vocabulary: 3, ban: [0], top_k: 3 }, [1, 2]],
  ]) {
    assert.deepEqual(survivors(sampler, options), expected);
    assert.deepEqual(survivors(sampler), [0, 1, 2, 3]);
  }
});

test("DRY's breakers come from the sampler or from the call", () => {
  const best = (options, call) => {
    const sampler = seeded({ dry_multiplier: 9, do_sample: false, ...options });
    sampler.accept([2, 3, 0, 2, 3]);
    return sampler.sample(QUARTET, call);
  };
  const breakers = { dry_sequence_breakers: [[1, 1], [3]] };
  assert.deepEqual([best(), best(breakers), best({}, breakers)], [1, 0, 0]);
});

test("a draw from outside leaves the built-in generator alone", () => {
  const sampler = seeded();
  assert.equal(sampler.sample(QUARTET, { u: 0.69 }), 1);
  assert.equal(sampler.sample(QUARTET, { random: () => 0.71 }), 2);
  assert.deepEqual(text(sampler), text(seeded()));
});

test("top_k of -1 is off", async () => {
  const sampler = await createSampler({ top_k: -1 });
  const logits = new Float32Array(60);
  assert.equal(sampler.sample(logits, { u: 0.999 }), 59);
  sampler.configure({ top_k: 2 });
  assert.equal(sampler.sample(logits, { u: 0.999, top_k: -1 }), 59);
});

test("the chain that is shown shares no list with the caller", async () => {
  const logit_bias = { 1: 2 };
  const sampler = await createSampler({ logit_bias });
  logit_bias[1] = 9;
  sampler.chain[0].bias[0][1] = 7;
  assert.deepEqual(sampler.chain[0].bias, [[1, 2]]);
});

test("the chain that is shown survives JSON", () => {
  const sampler = seeded({
    logit_bias: new Map([
      [3n, -Infinity],
      [1, 9],
    ]),
    dry_multiplier: 1,
    dry_sequence_breakers: [BigInt64Array.of(1n, 1n)],
    top_k: 30n,
  });
  const copy = seeded({ chain: JSON.parse(JSON.stringify(sampler.chain)) });
  assert.deepEqual(copy.save(), sampler.save());
  assert.equal(copy.sample(new Float32Array(9), { logit_bias: { 7: "inf" } }), 7);
});
