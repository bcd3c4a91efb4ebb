// Bad input names its option, and leaves the sampler as it was.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, LogitsBuffer, Sampler, SamplerError } from "../../pkg/index.js";
import { assertRefused, QUARTET, seeded, text, WIDE } from "./support.mjs";

const DIST = { stage: "dist" };
const TOO_MANY = Array(17).fill({ stage: "top_k", k: 1 });
const BAD_IDS = [-1, 1.5, NaN, 2 ** 24, 2 ** 32, -1n, 2n ** 64n, "1", null, undefined];

/** Each call must be refused, and the sampler must then go on as one that saw none of them. */
function assertHarmless(code, cases) {
  const options = { repetition_penalty: 1.5, logit_bias: { 1: 2 }, mirostat: 2 };
  const [sampler, untouched] = [seeded(options), seeded(options)];
  assert.equal(sampler.sample(QUARTET), untouched.sample(QUARTET));
  for (const [call, option] of cases) assertRefused(() => call(sampler), code, option);
  assert.deepEqual([sampler.chain, sampler.counters], [untouched.chain, untouched.counters]);
  assert.deepEqual(text(sampler), text(untouched));
}

/** The option at fault is the first one, unless it is given. */
const casesOf = (call, rows) =>
  rows.map((row) => {
    const [options, option = Object.keys(options)[0]] = Array.isArray(row) ? row : [row];
    return [(sampler) => call(sampler, options), option];
  });

test("bad options", () => {
  const rows = [
    ...[{ topP: 0.5 }, { temprature: 1 }, { top_p: 2 }, { top_p: "0.5" }, { top_p: NaN }],
    ...[{ top_k: 1.5 }, { top_k: -2 }, { temperature: -1 }, { temperature: null }],
    ...[
      { temperature: 1e39 },
      { repetition_penalty: 0 },
      { repeat_last_n: 4097, presence_penalty: 1 },
    ],
    ...[{ seed: -1 }, { seed: 0.5 }, { seed: 2 ** 53 }, { seed: 2n ** 64n }, { seed: "1" }],
    ...[{ do_sample: 0 }, { mirostat: 3 }, { mirostat_tau: 3 }, { no_repeat_ngram_size: 5000 }],
    ...[{ logit_bias: { word: 1 } }, { logit_bias: { 1: NaN } }, { logit_bias: [1, 2] }],
    { logit_bias: Array.from({ length: 9000 }, (_, token) => [token, 1]) },
    { dry_sequence_breakers: ["\n"], dry_multiplier: 1 },
    { mirostat: 2, do_sample: false },
    { top_k: 5, chain: [DIST] },
    ...[{ chain: "llama_cpp" }, { chain: [] }, { chain: [...TOO_MANY, DIST] }],
    [{ dry_base: 2 }, "dry_multiplier"],
    [{ chain: [DIST, DIST] }, "chain[0]"],
    [{ chain: [null] }, "chain[0].stage"],
    [{ chain: [{ stage: "topk" }] }, "chain[0].stage"],
    [{ chain: [{ stage: "top_p" }, DIST] }, "chain[0].p"],
    [{ chain: [{ stage: "mask" }, { stage: "top_p", p: 2 }, DIST] }, "chain[1].p"],
    [{ chain: [{ stage: "top_k", k: 1, p: 1 }, DIST] }, "chain[0].p"],
    [{ chain: [{ stage: "custom" }, DIST] }, "chain[0].adjust"],
    [{ chain: [{ stage: "custom_selector", name: 1, select() {} }] }, "chain[0].name"],
    ...[null, [], "top_p", new Map([["top_p", 1]])].map((options) => [options, "options"]),
  ];
  const configure = (sampler, options) => sampler.configure(options);
  const construct = (_, options) => new Sampler(options);
  assertHarmless("invalid_config", [...casesOf(configure, rows), ...casesOf(construct, rows)]);
});

test("bad options of a call", () => {
  const sample = (sampler, options) => sampler.sample(QUARTET, options);
  const requests = [
    ...[{ topK: 1 }, { seed: 1 }, { top_k: 0.5 }, { min_p: "0" }, { u: 1 }, { u: NaN }],
    ...[{ u: 0, random: Math.random }, { random: 0.5 }, { mask: [] }, { observe: true }],
    ...[{ vocabulary: 0 }, { vocabulary: 5 }, { scale: 1 }, { format: "float16" }],
    ...[
      { allow: [15] },
      [{ allow: new Uint32Array(0) }, "allow.length"],
      { allow: Int32Array.of(15) },
    ],
    ...[{ ban: 1 }, { ban: [4] }, { logit_bias: { 4: 1 } }, { dry_sequence_breakers: [[1]] }],
    ...BAD_IDS.map((id) => ({ ban: [id] })),
    { with: [{ stage: "logit_bias", bias: { 1: 1 } }] },
    [{ with: [{ stage: "xtc", probability: 1 }] }, "xtc"],
    [null, "options"],
  ];
  assertHarmless("invalid_request", casesOf(sample, requests));
  const configs = [{ top_p: 2 }, { temperature: -1 }, { with: TOO_MANY }];
  assertHarmless("invalid_config", casesOf(sample, configs));
  const answers = [{ mask: async () => true }, { mask: () => 1 }, { random: () => 1 }];
  assertHarmless("stage_failed", casesOf(sample, answers));
  const empties = [{ ban: [0, 1, 2, 3] }, { mask: () => false }, { allow: Uint32Array.of(0) }];
  assertHarmless("no_candidates", casesOf(sample, empties));
  const inspect = (sampler, options) => sampler.inspect(QUARTET, options);
  assertHarmless("invalid_request", casesOf(inspect, [{ top: -1 }, { trace: 1 }, { tpo: 1 }]));
});

test("bad logits", () => {
  const detached = WIDE.slice();
  structuredClone(detached, { transfer: [detached.buffer] });
  const rows = [[1, 2], Float64Array.of(1), Uint8Array.of(1), BigInt64Array.of(1n), WIDE.buffer];
  rows.push({ data: WIDE }, { [Symbol.toStringTag]: "Float32Array", length: 4 }, undefined);
  rows.push(new Float32Array(0), detached, Promise.resolve(WIDE));
  const integers = (sampler, options) => sampler.sample(new Int8Array(4), options);
  assertHarmless("invalid_request", [
    ...rows.map((row) => [(sampler) => sampler.sample(row), "logits"]),
    [(sampler) => sampler.sample(new Int8Array(2 ** 24 + 1), { scale: 1 }), "logits.length"],
    [(sampler) => sampler.sample(new Uint16Array(4), { format: "half" }), "format"],
    ...casesOf(integers, [[{}, "scale"], { scale: 0 }, { zero_point: 0.5, scale: 1 }]),
  ]);
  const dead = Float32Array.of(NaN, -Infinity);
  assertHarmless("no_candidates", [[(sampler) => sampler.sample(dead), "logits"]]);
  const ahead = seeded();
  ahead.accept(4);
  assertRefused(() => ahead.sample(QUARTET), "invalid_request", "logits");
});

test("bad tokens and other arguments", () => {
  assertHarmless("invalid_request", [
    ...BAD_IDS.flatMap((id) => [
      [(sampler) => sampler.accept(id), "token"],
      [(sampler) => sampler.accept([1, id]), "token"],
      [(sampler) => sampler.catchUp([1, id]), "transcript"],
      [(sampler) => sampler.checkPreselected(id, 4), "token"],
    ]),
    [(sampler) => sampler.accept(Array(2 ** 32 - 1)), "token.length"],
    [(sampler) => sampler.checkPreselected(4, 4), "token"],
    [(sampler) => sampler.reseed(-1), "seed"],
    [(sampler) => sampler.forRow(0.5), "row"],
    [(sampler) => sampler.sampleAnd(QUARTET), "report"],
    [() => new LogitsBuffer(0), "length"],
    [() => new LogitsBuffer(4, Float64Array), "type"],
  ]);
});

test("every use after disposal", () => {
  const sampler = seeded();
  sampler.dispose();
  sampler.dispose();
  const calls = {
    sample: [QUARTET],
    inspect: [QUARTET],
    sampleAnd: [QUARTET, () => {}],
    forRow: [0],
  };
  const members = Object.getOwnPropertyNames(Sampler.prototype);
  for (const name of members.filter((name) => !/^(constructor|dispose|chain|seed)$/.test(name))) {
    assertRefused(() => sampler[name](...(calls[name] ?? [])), "disposed");
  }
});

test("no value in any option traps the module or throws anything else", () => {
  const values = [0, -0, -1, 0.5, 3, 4096, 2 ** 32 - 1, 1e-45, 3e38, Infinity, -Infinity, NaN];
  values.push(1n, "", "all", true, null, [], [[]], [[1, 1]], {}, () => 0, Symbol(), WIDE);
  const names = (call) => {
    try {
      call({ unknown: 1 });
    } catch ({ message }) {
      return message.split("; use ")[1].split(", ");
    }
  };
  const sampler = seeded();
  let accepted = 0;
  for (const call of [
    (options) => (sampler.configure(options), text(sampler, 2)),
    (options) => (sampler.configure({}), sampler.inspect(WIDE, options)),
  ]) {
    for (const options of names(call).flatMap((name) => values.map((it) => ({ [name]: it })))) {
      try {
        call(options);
        accepted++;
      } catch (error) {
        assert.ok(error instanceof SamplerError && error.code !== "internal_error", error);
      }
    }
  }
  assert.ok(accepted > 100);
});

test("init() takes options only the first time", async () => {
  await assert.rejects(init({ simd: false }), { code: "invalid_config", option: "simd" });
});
