/** For web-llm's `logitProcessorRegistry`. It does not import that package. */

import { expected, typeName } from "../check.js";
import type { Bias, CallOptions, Sampler } from "../index.js";
import { sampler as checkSampler, whole } from "./check.js";
import { force } from "./force.js";
import { type Logprob, logprobOf } from "./logprobs.js";
import { override } from "./override.js";

export type { Logprob };

/** web-llm's interface of the same name. */
export interface LogitProcessor {
  processLogits: (logits: Float32Array) => Float32Array;
  processSampledToken: (token: number) => void;
  resetState: () => void;
}

export interface RequestProcessor extends LogitProcessor {
  /**
   * Takes on the sampling settings of the next request, which web-llm hides from a processor, and
   * returns the request to send. Prepare each one, and only once the previous one has ended.
   */
  prepare: <Request extends object>(request: Request) => Request;
  /** For each choice of a prepared request that asked for `logprobs`, those of its tokens. */
  readonly logprobs: Logprob[][];
}

/** web-llm's grammars mask a token with the lowest finite float. */
const MASKED = -3.4e38;

const SETTINGS = [
  "temperature",
  "top_p",
  "repetition_penalty",
  "frequency_penalty",
  "presence_penalty",
  "seed",
];

/** A fresh copy of `sampler` with a request's settings. The history goes on, as a chat does. */
function samplerFor(request: Record<string, unknown>, sampler: Sampler, history: number[]) {
  const own = sampler.clone();
  try {
    const given = SETTINGS.map((key) => [key, request[key] ?? undefined] as const);
    override(own, Object.fromEntries(given.filter(([, value]) => value !== undefined)));
    own.reset();
    own.accept(history);
    return own;
  } catch (error) {
    own.dispose();
    throw error;
  }
}

/** Lets `sampler` pick every token. web-llm does not show it the prompt. */
export function logitProcessor(sampler: Sampler): RequestProcessor {
  checkSampler(sampler);
  let own = sampler;
  let call: CallOptions = {};
  /** How many alternatives to report, if the request wants log-probabilities. */
  let top: number | undefined;
  let logprobs: Logprob[][] = [];
  let [choice, hasBegun] = [0, false];
  return {
    prepare(request) {
      if (typeName(request) !== "Object") expected("request", "an object", request);
      const { logprobs: wanted, top_logprobs, ...rest } = request as Record<string, unknown>;
      const count = wanted ? whole(top_logprobs ?? 0, "top_logprobs") : undefined;
      const next = samplerFor(rest, sampler, own.history);
      if (own !== sampler) own.dispose();
      [own, top, logprobs, choice, hasBegun] = [next, count, [], 0, false];
      call = { logit_bias: (rest.logit_bias ?? undefined) as Bias | undefined };
      // The host's own log-probabilities would all be 0, as it is left no choice.
      return rest as typeof request;
    },
    get logprobs() {
      return logprobs;
    },
    processLogits(logits) {
      for (let token = 0; token < logits.length; token++) {
        if ((logits[token] as number) <= MASKED) logits[token] = -Infinity;
      }
      if (!hasBegun) own.endPrompt();
      hasBegun = true;
      const count = top;
      if (count === undefined) return force(logits, own.sample(logits, call));
      const step = own.sampleAnd(logits, (token, all) => logprobOf(token, all, count), call);
      (logprobs[choice] ??= []).push(step);
      return force(logits, step.token);
    },
    processSampledToken(token) {
      own.accept(token);
    },
    resetState() {
      own.reset();
      // Within a request, the host resets between its `n` choices.
      if (hasBegun && own !== sampler) {
        own.reseed(BigInt.asUintN(64, own.seed + 1n));
        choice++;
      }
      hasBegun = false;
    },
  };
}
