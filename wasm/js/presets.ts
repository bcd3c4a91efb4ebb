import type { Chain } from "./types.js";

/**
 * Other runtimes' default chains, as in the Rust crate. They hold stages that are off, so that
 * options can turn them on: `{ chain: presets.llama_cpp, repetition_penalty: 1.1 }`.
 */
export const presets: Readonly<Record<"llama_cpp" | "transformers" | "cactus", Chain>> = {
  llama_cpp: [
    { stage: "logit_bias" },
    { stage: "penalties" },
    { stage: "dry", multiplier: 0 },
    { stage: "top_n_sigma", n: -1 },
    { stage: "top_k", k: 40 },
    { stage: "typical", p: 1 },
    { stage: "top_p", p: 0.95 },
    { stage: "min_p", p: 0.05 },
    { stage: "xtc", probability: 0 },
    { stage: "dynamic_temperature", t: 0.8, delta: 0 },
    { stage: "dist" },
  ],
  transformers: [
    { stage: "logit_bias" },
    { stage: "penalties", last_n: "all" },
    { stage: "no_repeat_ngram", n: 0 },
    { stage: "temperature", t: 1 },
    { stage: "top_k", k: 50 },
    { stage: "top_p", p: 1 },
    { stage: "min_p", p: 0 },
    { stage: "typical", p: 1 },
    { stage: "epsilon", epsilon: 0 },
    { stage: "eta", epsilon: 0 },
    { stage: "dist" },
  ],
  cactus: [
    { stage: "softcap", cap: 0 },
    { stage: "logit_bias" },
    { stage: "penalties", last_n: 128, frequency: Math.log(1.1) },
    { stage: "temperature", t: 0.6 },
    { stage: "top_k", k: 20 },
    { stage: "min_p", p: 0.15 },
    { stage: "top_p", p: 0.95 },
    { stage: "dist" },
  ],
};
