/** One text: the loop that writes it, and a record of each step. */

import { type CallOptions, type Sampler, SamplerError } from "picosampler";
import { Stops } from "picosampler/grammar";
import { countsAlong, diagnose, draw, type Draw, type Input } from "./draw.js";
import { forces, newSampler, type Plan } from "./plan.js";

export interface Step extends Draw, Input {
  /** The characters that this token completes. */
  text: string;
  /** The row for guidance. */
  second?: Float32Array;
  /** The position of the stage that forced the token. */
  forcedBy?: number;
}

export class Run {
  readonly steps: Step[] = [];
  /** What has been written, less a stop string and all after it. */
  text = "";
  /** Why it ended; none if it failed or was interrupted. */
  ending?: "end" | "limit" | { stop: string };
  /** Whether the text satisfies the rules, if there are any. */
  isComplete = true;
  /** An earlier run's steps. Their logits serve for as long as the two texts agree. */
  #known: readonly Step[];

  constructor(
    readonly plan: Plan,
    earlier?: Run,
  ) {
    const key = ({ prompt, negative }: Plan) => JSON.stringify([prompt.tokens, negative]);
    const isAlike = earlier?.plan.model === plan.model && key(earlier.plan) === key(plan);
    this.#known = !isAlike ? [] : earlier.#known.length ? earlier.#known : earlier.steps;
  }

  /** Yields each step as it is taken, until the text ends or `signal` is aborted. */
  async *write(signal: AbortSignal): AsyncGenerator<Step> {
    const { plan } = this;
    const { vocabulary } = plan.model;
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const written: number[] = [];
    let released = "";
    using sampler = newSampler(plan);
    using grammar = plan.rules?.newGrammar();
    using stops = new Stops(vocabulary, { strings: plan.stops });
    while (!this.ending && !signal.aborted) {
      const known = this.#known[written.length];
      const { logits, second } = known ?? (await this.#rows([...written]));
      if (signal.aborted) return;
      // Some models pad their rows.
      const options: CallOptions = { vocabulary: Math.min(logits.length, vocabulary.size) };
      if (plan.breakers.length) options.dry_sequence_breakers = plan.breakers;
      if (plan.needsTexts) options.texts = vocabulary;
      if (second) options.second_row = second;
      if (grammar) options.allow = grammar.mask();
      const drawn = this.#draw(sampler, { logits, options });
      const { token } = drawn;
      sampler.accept(token);
      // A forced token that has no bytes passes the grammar by.
      if (grammar?.allows(token)) grammar.accept(token);
      written.push(token);
      if (known?.token !== token) this.#known = [];

      const isEnd = vocabulary.isEnd(token);
      if (!isEnd) released += stops.push(token);
      const stop = plan.stops[stops.matched?.index ?? -1];
      if (stop !== undefined) this.ending = { stop };
      else if (isEnd || written.length === plan.length) this.ending = isEnd ? "end" : "limit";
      const bytes = isEnd ? undefined : vocabulary.bytes(token);
      const piece = decoder.decode(bytes, { stream: !this.ending });
      this.text = stop === undefined ? this.text + piece : released;
      this.isComplete = grammar?.isComplete ?? true;
      const step = { ...drawn, text: piece, logits, second, options };
      this.steps.push(step);
      yield step;
    }
  }

  /** The first step at which an early stage changed the best token, or else any of the best few. */
  firstEffect(position: number): number | undefined {
    return (["overruledBy", "touchedBy"] as const)
      .map((effect) => this.steps.findIndex((step) => step[effect].includes(position)))
      .find((index) => index >= 0);
  }

  /** A sampler as it was just before a step, generator and Mirostat included. */
  samplerBefore(index: number): Sampler {
    const sampler = newSampler(this.plan);
    for (const { logits, options } of this.steps.slice(0, index)) {
      sampler.accept(sampler.sample(logits, options));
    }
    return sampler;
  }

  #draw(sampler: Sampler, input: Input): Draw & Pick<Step, "forcedBy"> {
    const { plan, steps } = this;
    try {
      const drawn = draw(sampler, input, plan);
      const forcedBy = drawn.count === 1 ? this.#forcer(input) : -1;
      return forcedBy < 0 ? drawn : { ...drawn, forcedBy, overruledBy: [forcedBy] };
    } catch (error) {
      if (!(error instanceof SamplerError)) throw error;
      throw diagnose(error, countsAlong(sampler, input), plan, steps.length + 1);
    }
  }

  /** Stages that force act before all others. The last that would force this step alone did so. */
  #forcer({ logits, options: { vocabulary, texts } }: Input): number {
    const { plan, steps } = this;
    return plan.chain.findLastIndex((link) => {
      if (!forces(link)) return false;
      using sampler = newSampler({ ...plan, chain: [link, ...plan.chain.slice(-1)] });
      sampler.accept(steps.map(({ token }) => token));
      return countsAlong(sampler, { logits, options: { vocabulary, texts } })[0] === 1;
    });
  }

  async #rows(written: number[]): Promise<Pick<Step, "logits" | "second">> {
    const { model, prompt, negative } = this.plan;
    return {
      logits: await model.logits({ prompt: prompt.tokens, written, lane: 0 }),
      second: negative && (await model.logits({ prompt: negative, written, lane: 1 })),
    };
  }
}
