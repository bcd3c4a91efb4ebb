// Settings for the page, each with the flags that ask `generate` for the same.

import { bias, stage } from "./page.mjs";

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
    flags: "--samplers top_k -l 0+6 -l 60-2.5 -l 521+1",
    chain: [bias(["#0", 6], ["#60", -2.5], ["#521", 1]), stage("top_k", { k: 40 }), dist],
    ends: true,
  },
].map(({ flags, ends = false, ...settings }) => ({
  flags: flags.split(" "),
  ends,
  settings: { prompt: "Emma was", seed: "7", length: 120, ...settings },
}));

const typed = (...texts) => texts.map((text) => ({ text }));
const tags = { start_tag: typed(' "'), end_tags: typed('!"', '?"'), message: typed(" Enough") };
const greedy = stage("greedy");
const many = (length, make) => Array.from({ length }, (_, n) => make(n));

/** What flags cannot say: repeated stages, long lists, and texts that are hard to quote. */
export const BEYOND_FLAGS = [
  { chain: [bias(["#60", 4]), dry(8), hot, bias(["#521", 6.5]), dry(64), dist] },
  { chain: [stage("top_k", { k: -1 }), dist], prompt: "*/ \u2028a\n\u202e" },
  { chain: [...many(12, (n) => bias([`#${300 + n}`, 3])), bias(), dist] },
  { chain: [bias(...many(32, (n) => [` word ${n}`, n % 2 ? 1e-7 : -1e21])), dist] },
  { stops: [{ text: '"#\\\\' }, { text: "" }, { text: "e t" }, { text: "\\n" }] },
  { chain: [stage("reasoning_budget", { n: -1 }, tags), dist] },
  {
    notation: "schema",
    schema: '{"type": "array", "items": {"type": "string"}, "minItems": 2}',
    closes: true,
  },
  { notation: "pattern", pattern: String.raw` \d{2}/\w+ "#`, closes: true, length: 12 },
  { grammar: 'root ::= [a-z ]{40,} "."', closes: true, length: 44, stops: typed("zz") },
  { source: "recorded", chain: [dry(64), dist], grammar: 'root ::= " " [a-z]+' },
  { grammar: String.raw`root ::= "{\"who\": \"" [A-Z] [a-z]{2,9} "\"}"` },
  {
    grammar: 'root ::= "#" "`${x}`\\\\" "é" [a-z ]{20}\r\n# \u202e*/ "## \\',
    chain: [hot, stage("mask"), dry(64), stage("top_k", { k: 5 }), dist],
  },
].map((settings) => ({ length: 60, ...settings }));

/** The stages that go by position, sequence and text, each with what must hold of its text. */
export const WITH_LISTS = [
  [[stage("guidance", { scale: 3 }, { negative: typed("Oh!") })], null],
  [[stage("guidance", { scale: 2 }, { negative: typed("") }), dry(64)], /./],
  [[stage("sequence_bias", {}, { entries: [{ text: " was not", value: 30 }] })], /^ not/],
  [[stage("encoder_repetition_penalty", { r: 50 })], null],
  [[bias([" was", 30]), stage("encoder_no_repeat_ngram", { n: 1 })], /^(?! was\b)/],
  [
    [bias([" so", 30]), stage("banned_sequences", {}, { sequences: typed(" so so") })],
    /^ so(?! so)/,
  ],
  [[stage("banned_phrases", {}, { phrases: typed("e", "nd t", 'é"\\n') })], /^[^e]{40,}$/],
  [[bias(["#0", 99]), stage("min_length", { n: 9 })], /./],
  [[bias(["#0", 99]), stage("min_new_tokens", { n: 3 }), stage("min_length", { n: 1 })], /./],
  [[stage("length_ramp", { start: 2, factor: 2 })], /^.{1,60}$/s],
  [[bias([" so", 30]), stage("begin_suppress", {}, { tokens: typed(" so") })], /^(?! so).+ so so/],
  [[stage("forced_first", {}, { tokens: typed(" and") })], /^ and/, { prompt: "I" }],
  [[stage("forced_prefix", {}, { positions: typed(" 1 café") })], /^ 1 café./],
  [[stage("reasoning_budget", { n: 3 }, tags)], /^.{3,30} Enough!"/s, { prompt: 'She said, "' }],
  [[stage("max_length", { n: 9 }), stage("max_new_tokens", { n: 30 })], /^.{1,40}$/s],
  [[stage("max_new_tokens", { n: 4 })], /^a{3,}$/, { grammar: 'root ::= "a"{200}' }],
  [[stage("smoothing", { factor: 0.1, curve: 2 })], null, {}, dist],
  [[stage("top_h", { h: 0.4 })], null, {}, dist],
].map(([stages, holds, more, selector = greedy]) => ({
  settings: { length: 30, chain: [...stages, selector], ...more },
  holds,
}));
