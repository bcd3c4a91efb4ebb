// Prints the microseconds per token of one program for one chain on one file of logits:
//   time.mjs simd|plain|lent|transformers|host|adapter default|temp FILE.npy
//
// The figure is the mean over the rows of each row's fastest repeat. For the package it covers
// sample() and accept(), with the copy into the module's memory (`lent` has none).
//
// transformers.js does not export its samplers, so its real generate() runs on a model that hands
// back a recorded row, and is timed from there until the streamer gets the token. It has no top-p
// or min-p, so its `default` is top-k and temperature alone. `host` is the same with a processor
// that only forces a fixed token, and `adapter` is the same with ours.

import { init, LogitsBuffer, presets, Sampler } from "../pkg/index.js";
import { withSampler } from "../pkg/transformers.js";
import { readRecording } from "../tests/rows.mjs";

const [LEAST_REPEATS, LEAST_MICROS, WARM_UP_MICROS] = [7, 10_000, 300_000];

const CHAINS = {
  default: { ours: { chain: presets.llama_cpp }, theirs: { top_k: 40, temperature: 0.8 } },
  temp: { ours: { temperature: 0.8 }, theirs: { top_k: 0, temperature: 0.8 } },
};

/** Node 20 has no thread clock. Wall time and process CPU time are both upper bounds on it. */
function stopwatch() {
  const [cpuStart, wallStart] = [process.cpuUsage(), performance.now()];
  return () => {
    const wall = (performance.now() - wallStart) * 1000;
    const { user, system } = process.cpuUsage(cpuStart);
    return Math.min(wall, user + system);
  };
}

function packageTimer(sampler, lend) {
  return ({ logits, history }) => {
    const buffer = lend ? new LogitsBuffer(logits.length) : undefined;
    buffer?.array.set(logits);
    return () => {
      sampler.catchUp(history);
      const elapsed = stopwatch();
      sampler.accept(sampler.sample(buffer?.array ?? logits));
      return elapsed();
    };
  };
}

async function generateTimer(options) {
  const { GPT2LMHeadModel, Tensor } = await import("@huggingface/transformers");
  const model = new GPT2LMHeadModel({ model_type: "gpt2" }, {}, {});
  model.prepare_inputs_for_generation = (_ids, inputs) => inputs;
  model._update_model_kwargs_for_generation = ({ model_inputs }) => model_inputs;
  return (row) => async () => {
    const logits = new Tensor("float32", row.logits, [1, 1, row.logits.length]);
    const ids = BigInt64Array.from(row.history, BigInt);
    let elapsed, took;
    model.forward = async () => {
      elapsed = stopwatch();
      return { logits };
    };
    // The second token is the one timed: the first also pays for setting up the generation.
    const streamer = { put: () => (took = elapsed?.()), end() {} };
    const inputs = new Tensor("int64", ids, [1, ids.length]);
    await model.generate({ inputs, max_new_tokens: 2, streamer, ...options });
    return took;
  };
}

function forceToken(_ids, logits) {
  logits.data.fill(-Infinity)[0] = 0;
  return logits;
}

async function fastest(timeOnce, leastMicros) {
  let best = Infinity;
  for (let repeats = 0, spent = 0; repeats < LEAST_REPEATS || spent < leastMicros; repeats++) {
    const took = await timeOnce();
    best = Math.min(best, took);
    spent += took;
  }
  return best;
}

const [program, chainName, path] = process.argv.slice(2);
const chain = CHAINS[chainName];
await init({ simd: program !== "plain" });
const sampler = new Sampler({ ...chain.ours, seed: 1 });
const timerFor = await {
  simd: () => packageTimer(sampler, false),
  plain: () => packageTimer(sampler, false),
  lent: () => packageTimer(sampler, true),
  transformers: () => generateTimer({ do_sample: true, ...chain.theirs }),
  host: () => generateTimer({ do_sample: false, logits_processor: [forceToken] }),
  adapter: () => generateTimer(withSampler(sampler)),
}[program]();

const timers = readRecording(path).map(timerFor);
await fastest(timers[0], WARM_UP_MICROS);
let total = 0;
for (const timer of timers) total += await fastest(timer, LEAST_MICROS);
console.log(total / timers.length);
