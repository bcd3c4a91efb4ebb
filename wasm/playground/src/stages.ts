/** The stages on offer: what each does, and the sliders that it has. */

import type { Stage } from "picosampler";

/** A slider's range suggests values; the number field takes whatever the package does. */
export interface Parameter {
  /** As in the package. */
  key: string;
  label: string;
  initial: number;
  min: number;
  max: number;
  /** A step of 1 marks a whole number. */
  step: number;
}

export interface Kind {
  title: string;
  group: "edit" | "cut" | "select";
  about: string;
  /** In the order of the Rust builder's arguments. */
  parameters: readonly Parameter[];
}

export type StageName = Exclude<Stage["stage"], "custom" | "custom_selector">;

/** A stage of the page's chain, with a value for each of its kind's parameters. */
export interface Link {
  stage: StageName;
  values: Record<string, number>;
}

/** With the selector. */
export const MAX_STAGES = 16;

const slider = (
  key: string,
  initial: number,
  [min, max, step]: readonly [number, number, number],
  label = key,
): Parameter => ({ key, label, initial, min, max, step });

const kind =
  (group: Kind["group"]) =>
  (title: string, about: string, ...parameters: Parameter[]): Kind => ({
    title,
    group,
    about,
    parameters,
  });
const [edit, cut, select] = [kind("edit"), kind("cut"), kind("select")];

const SHARE = [0, 1, 0.01] as const;
const WINDOW = slider("last_n", 64, [0, 64, 1], "window");
const HEAT = slider("t", 0.8, [0, 3, 0.05]);
const EPSILON = slider("epsilon", 0.003, [0, 0.05, 0.0005], "ε");
const MIROSTAT = [slider("tau", 5, [0, 10, 0.1], "τ, bits"), slider("eta", 0.1, SHARE, "rate")];

export const KINDS: Record<StageName, Kind> = {
  temperature: edit(
    "Temperature",
    "Below 1 the likely tokens gain, and above 1 the unlikely ones. Only 0 removes any.",
    HEAT,
  ),
  dynamic_temperature: edit(
    "Dynamic temperature",
    "Runs hotter than t where the model is unsure, and cooler where it is sure.",
    HEAT,
    slider("delta", 0.5, [0, 2, 0.05], "range"),
    slider("exponent", 1, [0, 3, 0.1]),
  ),
  penalties: edit(
    "Penalties",
    "Lowers the tokens used lately: by a factor, by an amount for each use, and by one for any use.",
    WINDOW,
    slider("repeat", 1.1, [0.5, 2, 0.01]),
    slider("frequency", 0, [-2, 2, 0.05]),
    slider("presence", 0, [-2, 2, 0.05]),
  ),
  dry: edit(
    "DRY",
    "Don’t repeat yourself: lowers a token that would extend a repeat, the more the longer that is.",
    slider("multiplier", 0.8, [0, 5, 0.05]),
    slider("base", 1.75, [1, 4, 0.05]),
    slider("allowed_length", 2, [0, 10, 1], "allowed"),
    WINDOW,
  ),
  logit_bias: edit(
    "Bias",
    "Adds to one token’s logit. The chart gives each token’s id.",
    slider("token", 0, [0, 1023, 1], "token id"),
    slider("value", -5, [-20, 20, 0.5], "add"),
  ),
  softcap: edit(
    "Soft cap",
    "Squeezes every logit to between −cap and cap, which flattens the extremes.",
    slider("cap", 30, [0, 100, 0.5]),
  ),
  top_k: cut(
    "Top-k",
    "Keeps the k most likely tokens, however sure the model is.",
    slider("k", 40, [0, 100, 1]),
  ),
  top_p: cut(
    "Top-p",
    "Keeps the most likely tokens until their probabilities add up to p.",
    slider("p", 0.95, SHARE),
  ),
  min_p: cut(
    "Min-p",
    "Keeps the tokens that are at least p times as likely as the best.",
    slider("p", 0.05, SHARE),
  ),
  typical: cut(
    "Typical",
    "Keeps the tokens that are about as surprising as expected, up to a share p. The best may go.",
    slider("p", 0.9, SHARE),
  ),
  top_n_sigma: cut(
    "Top-nσ",
    "Keeps the logits within n standard deviations of the best.",
    slider("n", 1, [0, 5, 0.05]),
  ),
  tail_free: cut(
    "Tail-free",
    "Cuts where the sorted probabilities flatten into a tail. It is slow without a cut before it.",
    slider("z", 0.95, SHARE),
  ),
  top_a: cut(
    "Top-a",
    "Keeps probabilities of at least a times the best one squared: strict only when the model is sure.",
    slider("a", 0.2, SHARE),
  ),
  epsilon: cut("Epsilon", "Keeps every token whose probability is at least ε.", EPSILON),
  eta: cut("Eta", "Like epsilon, but lowers the bar where the model is unsure.", EPSILON),
  xtc: cut(
    "XTC",
    "Exclude top choices: now and then, removes all tokens above the threshold but the least likely.",
    slider("probability", 0.5, SHARE, "chance"),
    slider("threshold", 0.1, [0, 0.5, 0.01]),
  ),
  no_repeat_ngram: cut(
    "N-gram ban",
    "Removes any token that would repeat n tokens in a row.",
    slider("n", 3, [0, 10, 1]),
    WINDOW,
  ),
  mask: cut("Grammar", "Applies the grammar here. Without this stage, it comes before all others."),
  dist: select("Draw", "Draws one of the tokens that are left, each by its probability."),
  greedy: select("Greedy", "Always takes the most likely token, so the seed does not matter."),
  gumbel: select("Gumbel", "Draws with the same chances, by adding noise and taking the best."),
  mirostat: select(
    "Mirostat 1",
    "Picks a top-k for each token so that the text’s surprise averages τ, then draws.",
    ...MIROSTAT,
    slider("m", 100, [2, 200, 1]),
  ),
  mirostat_v2: select(
    "Mirostat 2",
    "Cuts what is too surprising, moves that limit so that surprise averages τ, and draws.",
    ...MIROSTAT,
  ),
  adaptive_p: select(
    "Adaptive-p",
    "Favours tokens whose probability is near the target. Put a cut before it.",
    slider("target", 0.3, SHARE),
    slider("decay", 0.9, [0, 0.99, 0.01]),
  ),
};

export const STAGE_NAMES = Object.keys(KINDS) as StageName[];

export const isSelector = (stage: StageName): boolean => KINDS[stage].group === "select";

/** A stage with the values given, and its initial ones for the rest. */
export function link(stage: StageName, given: Record<string, number> = {}): Link {
  const entries = KINDS[stage].parameters.map(({ key, initial }) => [key, given[key] ?? initial]);
  return { stage, values: Object.fromEntries(entries) as Link["values"] };
}

/** The stage as the package takes it. */
export function toStage({ stage, values }: Link): Stage {
  if (stage === "logit_bias") {
    return { stage, bias: [[values.token as number, values.value as number]] };
  }
  return { stage, ...values } as Stage;
}
