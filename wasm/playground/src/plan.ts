/** Checked settings, in the package's terms. Both the page and the copied code work from this. */

import { Sampler, SamplerError } from "picosampler";
import { Grammar, GrammarError } from "picosampler/grammar";
import type { Model } from "./models/model.js";
import { checkFields, Problem, type Settings } from "./settings.js";
import { KINDS, type Link, toStage } from "./stages.js";

/** llama.cpp's, and so the firmware's. */
const BREAKER_TEXTS = ["\n", ":", '"', "*"];

export interface Plan {
  model: Model;
  prompt: string;
  seed: bigint;
  length: number;
  chain: Link[];
  /** For DRY; empty if the chain has none. */
  breakers: number[][];
  grammar?: string;
}

export const newSampler = ({ chain, seed }: Plan): Sampler =>
  new Sampler({ chain: chain.map(toStage), seed });

export const newGrammar = ({ grammar, model }: Plan): Grammar | undefined =>
  grammar === undefined ? undefined : new Grammar(grammar, model.vocabulary);

/** What the package cannot know: this model's limits. */
function checkStage({ stage, values }: Link, position: number, model: Model): void {
  const limits: Record<string, number> = {
    last_n: model.history,
    token: model.vocabulary.size - 1,
  };
  for (const { key, label } of KINDS[stage].parameters) {
    const [value, limit] = [values[key] as number, limits[key]];
    if (!Number.isFinite(Math.fround(value))) {
      throw new Problem(position, `${label}: give a number below 3·10³⁸`, key);
    }
    if (limit !== undefined && !(Number.isInteger(value) && value >= 0 && value <= limit)) {
      throw new Problem(position, `${label}: give 0 to ${limit} for this model`, key);
    }
  }
}

/** The package's refusal, moved to the place that it names. */
export function located(error: unknown, chain: Link[]): unknown {
  if (!(error instanceof SamplerError)) return error;
  const reason = error.message.replace(`${error.option}: `, "");
  if (error.option === "grammar") {
    return new Problem("grammar", reason, error instanceof GrammarError ? error.offset : undefined);
  }
  if (error.option === "allow" || error.option === "mask") {
    return new Problem("grammar", "It allows none of the tokens left where the text stops.");
  }
  const [, position, key] = /^chain\[(\d+)\](?:\.(\w+))?/.exec(error.option ?? "") ?? [];
  const link = chain[Number(position)];
  if (!link) return error;
  const label = KINDS[link.stage].parameters.find((parameter) => parameter.key === key)?.label;
  return new Problem(Number(position), label ? `${label}: ${reason}` : reason, key);
}

/** Throws if the settings are at fault. */
export function makePlan(settings: Settings, model: Model): Plan {
  checkFields(settings);
  const chain = structuredClone(settings.chain);
  chain.forEach((link, position) => checkStage(link, position, model));
  const hasDry = chain.some(({ stage }) => stage === "dry");
  const plan: Plan = {
    model,
    prompt: model.recordedPrompt ?? settings.prompt,
    seed: BigInt(settings.seed),
    length: model.recordedPrompt === undefined ? settings.length : 1,
    chain,
    breakers: hasDry ? model.vocabulary.breakers(BREAKER_TEXTS) : [],
    grammar: settings.grammar.trim() ? settings.grammar : undefined,
  };
  newSampler(plan).dispose();
  newGrammar(plan)?.dispose();
  return plan;
}
