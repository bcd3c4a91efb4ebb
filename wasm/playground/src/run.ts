/** One text: the loop that writes it, and a record of each step. */

import type { CallOptions, Candidate, Sampler } from "picosampler";
import { newGrammar, newSampler, type Plan } from "./plan.js";

const ALTERNATIVES = 6;

export interface Step {
  token: number;
  /** The characters that this token completes. */
  text: string;
  isEnd: boolean;
  /** The token's probability before any stage, and after all of them. */
  before: number;
  after: number;
  /** How many tokens reached the selector, and the best of them. */
  count: number;
  alternatives: Candidate[];
  logits: Float32Array;
  options: CallOptions;
}

export class Run {
  readonly steps: Step[] = [];
  #prompt: number[] = [];
  /** An earlier run's steps. Their logits serve for as long as the two texts agree. */
  #known: readonly Step[];

  constructor(
    readonly plan: Plan,
    earlier?: Run,
  ) {
    const isAlike = earlier?.plan.model === plan.model && earlier.plan.prompt === plan.prompt;
    this.#known = !isAlike ? [] : earlier.#known.length ? earlier.#known : earlier.steps;
  }

  /** Yields each step as it is taken, until the text ends or `signal` is aborted. */
  async *write(signal: AbortSignal): AsyncGenerator<Step> {
    const { model, prompt, length, breakers } = this.plan;
    this.#prompt = await model.encode(prompt);
    const tokens = [...this.#prompt];
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    using sampler = this.#newSampler();
    using grammar = newGrammar(this.plan);
    while (this.steps.length < length && !this.steps.at(-1)?.isEnd && !signal.aborted) {
      const known = this.#known[this.steps.length];
      const logits = known?.logits ?? (await model.logits(tokens));
      if (signal.aborted) return;
      // Some models pad their rows.
      const options: CallOptions = { vocabulary: Math.min(logits.length, model.vocabulary.size) };
      if (breakers.length) options.dry_sequence_breakers = breakers;
      if (grammar) options.allow = grammar.mask();
      const draw = sampler.sampleAnd(
        logits,
        (token, candidates) => ({
          token,
          before: candidates.raw().get(token)?.probability ?? 0,
          after: candidates.get(token)?.probability ?? 0,
          count: candidates.count(),
          alternatives: candidates.top(ALTERNATIVES),
        }),
        options,
      );
      const { token } = draw;
      sampler.accept(token);
      grammar?.accept(token);
      tokens.push(token);
      if (known?.token !== token) this.#known = [];
      const isEnd = model.vocabulary.isEnd(token);
      const stream = !isEnd && this.steps.length + 1 < length;
      const text = decoder.decode(isEnd ? undefined : model.vocabulary.bytes(token), { stream });
      const step = { ...draw, text, isEnd, logits, options };
      this.steps.push(step);
      yield step;
    }
  }

  /** A sampler as it was just before a step, generator and Mirostat included. */
  samplerBefore(index: number): Sampler {
    const sampler = this.#newSampler();
    for (const { logits, options } of this.steps.slice(0, index)) {
      sampler.accept(sampler.sample(logits, options));
    }
    return sampler;
  }

  #newSampler(): Sampler {
    const sampler = newSampler(this.plan);
    sampler.accept(this.#prompt);
    return sampler;
  }
}
