/** For web-llm's `logitProcessorRegistry`. It does not import that package. */

import type { Sampler } from "../index.js";
import { sampler as checkSampler } from "./check.js";
import { force } from "./force.js";

/** web-llm's interface of the same name. */
export interface LogitProcessor {
  processLogits: (logits: Float32Array) => Float32Array;
  processSampledToken: (token: number) => void;
  resetState: () => void;
}

/** Lets `sampler` pick every token. web-llm does not show it the prompt. */
export function logitProcessor(sampler: Sampler): LogitProcessor {
  checkSampler(sampler);
  return {
    processLogits: (logits) => {
      if (sampler.newTokens === undefined) sampler.endPrompt();
      return force(logits, sampler.sample(logits));
    },
    processSampledToken: (token) => {
      sampler.accept(token);
    },
    resetState: () => {
      sampler.reset();
    },
  };
}
