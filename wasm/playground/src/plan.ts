/** Checked settings, in the package's terms. Both the page and the copied code work from this. */

import { Sampler, type Stage } from "picosampler";
import { textOf } from "./entries.js";
import {
  type Context,
  fill,
  type Filled,
  isNumber,
  NEGATIVE,
  NOT_A_NUMBER,
  readEach,
} from "./lists.js";
import type { Encoded, Message, Model } from "./models/model.js";
import { located, Problem } from "./problem.js";
import { compile, type Rules } from "./rules.js";
import type { Settings } from "./settings.js";
import { KINDS, type Link, type StageName } from "./stages.js";

/** Every step's logits are kept, so that the chart can go back to it. */
const MAX_LENGTH = 256;
const MAX_PROMPT = 4_000;

/** llama.cpp's, and so the firmware's. */
const BREAKER_TEXTS = ["\n", ":", '"', "*"];

export interface PlannedStage extends Omit<Link, "lists"> {
  lists: Filled[];
}

export interface Plan {
  model: Model;
  message: Message;
  prompt: Encoded;
  seed: bigint;
  length: number;
  /** Whether the model's context, and not the user, set `length`. */
  fillsContext: boolean;
  chain: PlannedStage[];
  /** For DRY; empty if the chain has none. */
  breakers: number[][];
  /** For guidance: the prompt of the second row. */
  negative?: number[];
  /** Whether a stage must be lent the tokens' texts. */
  needsTexts: boolean;
  stops: string[];
  rules?: Rules;
}

/** The stage as the package takes it. */
export const toStage = ({ stage, values, lists }: PlannedStage): Stage =>
  ({ stage, ...values, ...Object.fromEntries(lists.map((it) => [it.key, it.items])) }) as Stage;

/** One that has read the prompt. */
export function newSampler({
  chain,
  seed,
  prompt,
}: Pick<Plan, "chain" | "seed" | "prompt">): Sampler {
  const sampler = new Sampler({ chain: chain.map(toStage), seed });
  sampler.accept(prompt.tokens);
  sampler.endPrompt();
  return sampler;
}

export const forces = ({ stage }: Pick<Link, "stage">): boolean => KINDS[stage].role === "Force";

/** Whether any part of it goes by the tokens' texts. */
export const needsVocabulary = ({ rules, stops, needsTexts }: Plan): boolean =>
  needsTexts || rules !== undefined || stops.length > 0;

function planSeed({ seed }: Settings): bigint {
  if (/^\d{1,20}$/.test(seed) && BigInt(seed) < 2n ** 64n) return BigInt(seed);
  throw new Problem("seed", "The seed must be a whole number from 0 to below 2⁶⁴.");
}

function planLength({ length }: Settings): number {
  if (Number.isInteger(length) && length >= 1 && length <= MAX_LENGTH) return length;
  throw new Problem("length", `The number of tokens must be from 1 to ${MAX_LENGTH}.`);
}

function planMessage({ prompt, system, isChat }: Settings, model: Model): Message {
  const message = isChat && model.hasChatTemplate ? { prompt, system } : { prompt };
  for (const place of ["prompt", "system"] as const) {
    if ((message[place]?.length ?? 0) <= MAX_PROMPT) continue;
    const name = place === "system" ? "system message" : place;
    throw new Problem(place, `The ${name} must have at most ${MAX_PROMPT} characters.`);
  }
  return message;
}

/** How many tokens the model can write after a prompt. The last of them is never read. */
function roomAfter({ tokens: { length } }: Encoded, { context = Infinity }: Model): number {
  if (length <= context) return context - length + 1;
  const reason = `The prompt has ${length} tokens, but this model reads at most ${context}.`;
  throw new Problem("prompt", `${reason} Shorten it.`);
}

/** Checks what the package cannot know: this model's limits. */
function planStage(link: Link, position: number, context: Context): PlannedStage {
  const { history } = context.model;
  for (const { key, label, needsHistory } of KINDS[link.stage].parameters) {
    const value = link.values[key] as number;
    if (!isNumber(value)) throw new Problem(position, `${label}: ${NOT_A_NUMBER}`, key);
    if (needsHistory && !(Number.isInteger(value) && value >= 0 && value <= history)) {
      throw new Problem(position, `${label}: give 0 to ${history} for this model`, key);
    }
  }
  const [{ length }, { n = 0 }] = [context.prompt, link.values];
  if (link.stage === "max_length" && n > 0 && n <= length) {
    throw new Problem(position, `n: give more than the prompt’s ${length} tokens`, "n");
  }
  return { ...link, lists: fill(link, position, context) };
}

/** None if no stage asks for a second row. Like transformers, it defaults to the last token. */
async function planNegative(
  chain: Link[],
  message: Message,
  { model, prompt }: Context,
): Promise<number[] | undefined> {
  const [position, again] = chain.flatMap(({ stage }, at) => (stage === "guidance" ? [at] : []));
  if (position === undefined) return undefined;
  if (again !== undefined) throw new Problem(again, "The page has a second row for one of these.");
  if (model.recordedPrompt !== undefined) {
    throw new Problem(position, "It runs the model twice, which a recorded row cannot do.");
  }
  const entries = chain[position]?.lists[NEGATIVE.key] ?? [];
  const [text] = readEach(entries, [position, NEGATIVE.key], (entry) => [textOf(entry)]);
  return text ? (await model.encode({ ...message, prompt: text })).tokens : prompt.slice(-1);
}

/** Throws if the settings are at fault. It reads none whose field is hidden for this model. */
export async function makePlan(live: Settings, model: Model): Promise<Plan> {
  const settings = structuredClone(live);
  const { recordedPrompt, vocabulary } = model;
  const canWrite = recordedPrompt === undefined;
  const seed = planSeed(settings);
  const wanted = canWrite ? planLength(settings) : 1;
  const stops = canWrite ? readEach(settings.stops, ["stops", "stops"], (it) => [textOf(it)]) : [];
  const message = canWrite ? planMessage(settings, model) : { prompt: recordedPrompt };
  const prompt = await model.encode(message);
  const length = Math.min(wanted, roomAfter(prompt, model));

  const context = { model, prompt: prompt.tokens };
  const chain = settings.chain.map((link, position) => planStage(link, position, context));
  try {
    newSampler({ chain, seed, prompt }).dispose();
  } catch (error) {
    throw located(error, chain);
  }
  const has = (name: StageName) => chain.some(({ stage }) => stage === name);
  const rules = await compile(
    settings,
    vocabulary,
    canWrite && settings.closes ? length : undefined,
  );
  return {
    ...{ model, message, prompt, seed, length, chain, stops, rules },
    fillsContext: length < wanted,
    breakers: has("dry") ? vocabulary.breakers(BREAKER_TEXTS) : [],
    negative: await planNegative(settings.chain, message, context),
    needsTexts: has("banned_phrases") || has("reasoning_budget") || (!!rules && chain.some(forces)),
  };
}
