// The runner for the conformance checker: answers each case of a file with one line of JSON.

import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import { init, Sampler, SamplerError } from "../pkg/full.js";
import { readRows } from "./rows.mjs";

const USAGE = "usage: replay.mjs [--plain] [--time] CASES.jsonl";
const SPELT = { nan: NaN, inf: Infinity, "-inf": -Infinity };
const COUNTS = ["k", "m", "last_n", "min_keep", "allowed_length"];
/** A timed step is repeated this often at least, and for this long. */
const [LEAST_REPEATS, LEAST_MILLIS] = [7, 5];
/** The first step is repeated for this long, so that the engine has optimised the code. */
const WARM_UP_MILLIS = 300;

const files = new Map();
let isWarm = false;

/** In the cases, a count below zero is off like zero. */
function revive(key, value) {
  if (typeof value === "string" && key !== "name") return SPELT[value] ?? value;
  const isCount = COUNTS.includes(key) || (key === "n" && this.stage === "no_repeat_ngram");
  return isCount ? Math.max(0, value) : value;
}

function readLogits(logits, folder) {
  if (Array.isArray(logits)) return Float32Array.from(logits);
  const path = resolve(folder, logits.file);
  if (!files.has(path)) files.set(path, readRows(path));
  const row = files.get(path)[logits.row];
  if (!row) throw new Error(`${path} has no row ${logits.row}`);
  return row;
}

/** The microseconds of a bare sample and accept, from the same state each time. */
function fastest(before, logits, u) {
  const end = performance.now() + (isWarm ? LEAST_MILLIS : WARM_UP_MILLIS);
  let best = Infinity;
  for (let repeats = 0; repeats < LEAST_REPEATS || performance.now() < end; repeats++) {
    const sampler = before.clone();
    try {
      const start = performance.now();
      sampler.accept(sampler.sample(logits, { u }));
      best = Math.min(best, performance.now() - start);
    } finally {
      sampler.dispose();
    }
  }
  isWarm = true;
  return best * 1000;
}

function answer({ name, chain, history = [], steps }, folder, time) {
  if (typeof name !== "string" || !chain || !steps) throw new Error("not a case");
  let sampler;
  try {
    sampler = new Sampler({ chain, seed: 0 });
    sampler.accept(history);
    const answerStep = (step) => {
      const [logits, u] = [readLogits(step.logits, folder), Math.fround(step.u)];
      const micros = time ? fastest(sampler, logits, u) : undefined;
      const { token, count, top } = sampler.inspect(logits, { u });
      sampler.accept(token);
      return { token, count, top: top.map((best) => [best.token, best.probability]), micros };
    };
    return { name, steps: steps.map(answerStep) };
  } catch (error) {
    if (error instanceof SamplerError) return { name, error: error.code };
    throw error;
  } finally {
    sampler?.dispose();
  }
}

let place = "";
try {
  const { values, positionals } = parseArgs({
    options: { plain: { type: "boolean" }, time: { type: "boolean" } },
    allowPositionals: true,
  });
  if (positionals.length !== 1) throw new Error(`give one file of cases\n${USAGE}`);
  const [path] = positionals;
  await init({ simd: !values.plain });
  for (const [index, line] of readFileSync(path, "utf8").split("\n").entries()) {
    if (!line.trim()) continue;
    place = `${path}, line ${index + 1}: `;
    console.log(
      JSON.stringify(answer(JSON.parse(line.trim(), revive), dirname(path), values.time)),
    );
  }
} catch (error) {
  console.error(`replay: ${place}${error.message}`);
  process.exitCode = 1;
}
