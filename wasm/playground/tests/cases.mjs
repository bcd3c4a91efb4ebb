// Settings for the page, each with the flags that ask `generate` for the same.

import { examples, ROWS } from "../../tests/stages.mjs";
import { stage } from "./page.mjs";

const dist = stage("dist");
const hot = stage("temperature", { t: 1.5 });
const dry = (last_n) => stage("dry", { multiplier: 3, base: 1.5, allowed_length: 1, last_n });
const LOOP = 'said he: "I am sure,\nI am sure," said he: "I am sure,\n';

export const CASES = [
  {
    flags: "--samplers top_k;temperature --top-k 12 --temp 1.5 --selector gumbel",
    chain: [stage("top_k", { k: 12 }), hot, stage("gumbel")],
    seed: "18446744073709551615",
  },
  {
    flags: "--samplers temperature;top_p;min_p --temp 1.5 --top-p 0.8 --min-p 0.02",
    chain: [hot, stage("top_p", { p: 0.8 }), stage("min_p", { p: 0.02 }), dist],
    prompt: "",
  },
  {
    flags:
      "--samplers dry --dry-multiplier 3 --dry-base 1.5 --dry-allowed-length 1 --selector greedy",
    chain: [dry(64), stage("greedy")],
    prompt: LOOP.repeat(6),
    length: 256,
  },
  {
    flags:
      "--samplers penalties;no_repeat_ngram;top_k --repeat-last-n 30 --repeat-penalty 1.2 " +
      "--frequency-penalty 0.1 --presence-penalty -0.5 --no-repeat-ngram 2 --top-k 3",
    chain: [
      stage("penalties", { last_n: 30, repeat: 1.2, frequency: 0.1, presence: -0.5 }),
      stage("no_repeat_ngram", { n: 2, last_n: 64 }),
      stage("top_k", { k: 3 }),
      dist,
    ],
    length: 256,
  },
  {
    flags:
      "--samplers top_n_sigma;tfs_z;typ_p;top_a --softcap 20 --top-nsigma 2 --tfs 0.99 " +
      "--typical 0.9 --top-a 0.1",
    chain: [
      stage("softcap", { cap: 20 }),
      stage("top_n_sigma", { n: 2 }),
      stage("tail_free", { z: 0.99 }),
      stage("typical", { p: 0.9 }),
      stage("top_a", { a: 0.1 }),
      dist,
    ],
    prompt: "“Élise, naïve 😀” said",
  },
  {
    flags:
      "--samplers epsilon;eta;xtc;temperature --epsilon 1e-7 --eta 0.01 --xtc-probability 0.5 " +
      "--xtc-threshold 0.05 --temp 1 --dynatemp-range 0.5 --dynatemp-exp 2",
    chain: [
      stage("epsilon", { epsilon: 1e-7 }),
      stage("eta", { epsilon: 0.01 }),
      stage("xtc", { probability: 0.5, threshold: 0.05 }),
      stage("dynamic_temperature", { t: 1, delta: 0.5, exponent: 2 }),
      dist,
    ],
  },
  {
    flags: "--temp 1 --mirostat 1 --mirostat-ent 4 --mirostat-lr 0.2",
    chain: [stage("mirostat", { tau: 4, eta: 0.2, m: 100 })],
  },
  {
    flags: "--temp 1.5 --mirostat 2 --mirostat-ent 3",
    chain: [hot, stage("mirostat_v2", { tau: 3, eta: 0.1 })],
  },
  {
    flags: "--samplers min_p;adaptive_p --adaptive-target 0.2 --adaptive-decay 0.8",
    chain: [stage("min_p", { p: 0.05 }), stage("adaptive_p", { target: 0.2, decay: 0.8 })],
  },
  {
    flags: "--samplers top_k -l 0+6",
    chain: [stage("logit_bias", { token: 0, value: 6 }), stage("top_k", { k: 40 }), dist],
    ends: true,
  },
].map(({ flags, ends = false, ...settings }) => ({
  flags: flags.split(" "),
  ends,
  settings: { prompt: "Emma was", seed: "7", length: 120, ...settings },
}));

const bias = (token, value) => stage("logit_bias", { token, value });

/** What flags cannot say: repeated stages, and grammars that are hard to quote. */
export const BEYOND_FLAGS = [
  { chain: [bias(60, 4), dry(8), hot, bias(521, 6.5), dry(64), dist] },
  { grammar: String.raw`root ::= "{\"who\": \"" [A-Z] [a-z]{2,9} "\"}"` },
  {
    grammar: 'root ::= "#" "`${x}`\\\\" "é" [a-z ]{20}\r\n# \u202e*/ "## \\',
    chain: [hot, stage("mask"), dry(64), stage("top_k", { k: 5 }), dist],
  },
].map((settings) => ({ prompt: "Emma was", length: 120, ...settings }));

/** Every row of the core's table that has sliders, as the page first offers it. */
export const EACH_STAGE = ROWS.flatMap(({ stage: name, isSelector, parameters }) => {
  const sliders = parameters.filter(({ hasSlider }) => hasSlider);
  const chain = [stage(name, examples(sliders)), ...(isSelector ? [] : [dist])];
  return sliders.length ? [{ prompt: "Emma was", length: 20, chain }] : [];
});
