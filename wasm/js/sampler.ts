import * as blocks from "./blocks.js";
import { handlers, type Report } from "./callbacks.js";
import { setChain } from "./chain.js";
import * as check from "./check.js";
import { refuse, SamplerError } from "./error.js";
import { raise, raiseForCall, takeFailure } from "./failure.js";
import { heap, host, type Lent, wasm } from "./host.js";
import { inspect } from "./inspect.js";
import { init } from "./load.js";
import * as memory from "./memory.js";
import { allOptions, resolve } from "./options.js";
import { PARK } from "./park.js";
import { CALL_OPTIONS, putCall } from "./request.js";
import { readSeed, readSetup } from "./saved.js";
import { copyLink, isCustom, more, type Setup } from "./stages.js";
import type * as Types from "./types.js";

/** How many samplers may call each other from callbacks. The module's stack has room for these. */
const MAX_DEPTH = 8;
let depth = 0;

/** No more bytes are read. States that fit are far smaller, but the core should say why not. */
const MAX_SAVED = 2 ** 20;

const release = (address: number) => {
  blocks.release(address, wasm.sampler_bytes());
};
const forgotten = new FinalizationRegistry(release);

const copy = (from: number, to: number) =>
  new Uint8Array(heap()).copyWithin(to, from, from + wasm.sampler_bytes());

/** As `describe` in `src/lifecycle.rs` writes it. */
type Description = [number, number, number, number, number, number];

const randomSeed = () => crypto.getRandomValues(new BigUint64Array(1))[0] as bigint;

/**
 * Turns logits into tokens. Sampling proposes a token, and accepting one commits it to the history.
 * A call that throws changes nothing.
 */
export class Sampler {
  #address = 0;
  #busy = false;
  #setup: Setup = { chain: [], customs: [] };
  #seed = 0n;
  #isSeeded = false;
  /** The saved state, while it is parked. */
  #parked?: Uint8Array;
  /** The counters when it was last parked, since saved state has none. */
  #counted = { samples: 0, accepts: 0 };

  /** Needs `await init()` first. {@link createSampler} does both. */
  constructor(options: Types.SamplerOptions = {}) {
    this.#create();
    this.#restart(randomSeed());
    try {
      this.configure(options);
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** Proposes the next token. The logits are only read; NaN and `-Infinity` are never chosen. */
  sample(logits: Types.Logits, options: Types.CallOptions = {}): number {
    return this.#sample(logits, options);
  }

  /** Proposes the next token, with its log-probability, its alternatives and the entropy. */
  inspect(logits: Types.Logits, options: Types.InspectOptions = {}): Types.Step {
    return inspect(this, logits, options);
  }

  /** Proposes the next token, and returns what `report` makes of it and its distribution. */
  sampleAnd<T>(
    logits: Types.Logits,
    report: (token: number, candidates: Types.Candidates) => T,
    options: Types.CallOptions = {},
  ): T {
    check.callable(report, "report");
    let answer: T | undefined;
    this.#sample(logits, options, (token, candidates) => (answer = report(token, candidates)));
    return answer as T;
  }

  /** Commits a token, or a prompt. Mirostat and adaptive-p learn if it is the token proposed. */
  accept(tokens: Types.Token | Types.Tokens): void {
    this.#give(wasm.accept, typeof tokens === "object" ? tokens : [tokens], "token");
  }

  /** Brings the history in line with the whole text so far, whether it grew or was cut back. */
  catchUp(transcript: Types.Tokens): void {
    this.#give(wasm.catch_up, transcript, "transcript");
  }

  /** Marks the tokens so far as the prompt. The stages that count new tokens need this. */
  endPrompt(): void {
    this.#enter(wasm.end_prompt);
  }

  /** Uses up the reasoning budget now. False if there is none, or the model is not reasoning. */
  endReasoning(): boolean {
    return this.#enter(wasm.end_reasoning) > 0;
  }

  /** Checks a token that was chosen elsewhere. No stage runs, and it is not accepted. */
  checkPreselected(token: Types.Token, vocabulary: number): void {
    this.#enter((address) => {
      const size = check.whole(vocabulary, "vocabulary", 2 ** 24, 1);
      wasm.check_preselected(address, check.token(token, "token"), size);
      raise(takeFailure(), "token");
    });
  }

  /**
   * Replaces the chain and its lists, and restarts Mirostat and adaptive-p. The history stays, and
   * so does the generator unless there is a `seed`.
   */
  configure(options: Types.SamplerOptions): void {
    this.#change((address) => {
      const given = check.fields(options, "options", allOptions(), "", more.hint);
      const seed = "seed" in given ? check.seed(given.seed) : undefined;
      const [chain, name] = resolve(given);
      setChain(address, chain, name);
      this.#setup = {
        chain: chain.map(copyLink),
        customs: chain.filter(({ stage }) => stage === "custom"),
      };
      if (seed !== undefined) this.#restart(seed, true);
    }, "invalid_config");
  }

  /**
   * All that decides later tokens, in the format that Rust reads and writes on every target. It
   * holds neither the counters nor the functions of custom stages.
   */
  save(): Uint8Array {
    return this.#enter((address) => {
      const out = memory.reserve(wasm.sampler_bytes());
      return new Uint8Array(heap(), out, wasm.save(address, out)).slice();
    });
  }

  /**
   * Takes on a saved state, chain included, and returns its size; later bytes are not read. If it
   * has custom stages, this sampler must have been configured with the same ones.
   */
  restore(saved: Uint8Array): number {
    return this.#change((address) => {
      const bytes = new Uint8Array(check.array(saved, "saved", Uint8Array).subarray(0, MAX_SAVED));
      const size = wasm.restore(address, memory.putNumbers(memory.put(bytes)));
      raise(takeFailure().replace(/newer release|another copy/, `$&${more.hint}`), "saved");
      const view = new DataView(bytes.buffer);
      this.#setup = readSetup(view, this.#setup);
      this.#seed = readSeed(view);
      this.#isSeeded = true;
      return size;
    }, "invalid_state");
  }

  /** Starts a new text. The generator restarts from the seed, or a new one if none was given. */
  reset(): void {
    this.#enter((address) => {
      this.#tell((told) => {
        wasm.reset(address, told);
      });
      if (!this.#isSeeded) this.#restart(randomSeed());
    });
  }

  /** Restarts the generator from `seed`, and touches nothing else. */
  reseed(seed: Types.Seed): void {
    this.#enter(() => {
      this.#restart(check.seed(seed), true);
    });
  }

  /** A sampler that goes on exactly as this one does, with its counters at zero. */
  clone(): Sampler {
    return this.#enter((address) => {
      const twin = new Sampler();
      copy(address, twin.#address);
      twin.#setup = this.#setup;
      twin.#seed = this.#seed;
      twin.#isSeeded = this.#isSeeded;
      twin.resetCounters();
      return twin;
    });
  }

  /** A clone for one row of a batch, with the random stream of the seed plus `row`. */
  forRow(row: number): Sampler {
    const seed = BigInt.asUintN(64, this.#seed + BigInt(check.whole(row, "row")));
    const twin = this.clone();
    twin.#restart(seed, this.#isSeeded);
    return twin;
  }

  /** The stages in force, with their defaults filled in. All but custom ones are plain JSON. */
  get chain(): Types.Stage[] {
    const { chain, looseBias = [] } = this.#setup;
    const links = [looseBias, chain].flat();
    return links.map(copyLink) as Types.Stage[];
  }

  /** The seed in use, whether given or drawn. */
  get seed(): bigint {
    return this.#seed;
  }

  /** A copy of the newest 4,096 accepted tokens, oldest first. Callbacks may read it. */
  get history(): number[] {
    const [address, length] = this.#describe();
    return [...new Uint32Array(heap(), address, length)];
  }

  /** How many tokens follow the prompt's end, if that is marked. */
  get newTokens(): number | undefined {
    return check.count(this.#describe()[4]);
  }

  /** How many more tokens `max_length` and `max_new_tokens` allow, if there is one. Stop at 0. */
  get tokensLeft(): number | undefined {
    return check.count(this.#describe()[5]);
  }

  /** How many tokens have been sampled and accepted. */
  get counters(): { samples: number; accepts: number } {
    const [, , samples, accepts] = this.#describe();
    return { samples: samples + this.#counted.samples, accepts: accepts + this.#counted.accepts };
  }

  resetCounters(): void {
    this.#enter(wasm.reset_counters);
    this.#counted = { samples: 0, accepts: 0 };
  }

  /** Frees the sampler's memory now, rather than when it is garbage. */
  dispose(): void {
    this.#parked = undefined;
    if (!this.#address) return;
    this.#enter(release);
    forgotten.unregister(this);
    this.#address = 0;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /**
   * @internal
   * Leaves the module's memory until its next use. That memory is freed only when the event loop
   * turns, so whoever makes samplers that it cannot dispose of parks them.
   */
  [PARK](): void {
    if (!this.#address || this.#busy) return;
    const saved = this.save();
    this.#counted = this.counters;
    this.dispose();
    this.#parked = saved;
  }

  #create(): void {
    this.#address = blocks.allocate(host.memory ? wasm.sampler_bytes() : 0);
    forgotten.register(this, this.#address, this);
    wasm.create(this.#address);
  }

  #live(): number {
    const saved = this.#parked;
    if (saved) {
      this.#create();
      this.#parked = undefined;
      memory.withScratch(() => wasm.restore(this.#address, memory.putNumbers(memory.put(saved))));
    }
    return this.#address || refuse("", "the sampler has been disposed of", "disposed");
  }

  /** Gives `work` sole use of the sampler. */
  #enter<T>(work: (address: number) => T): T {
    const address = this.#live();
    if (this.#busy || depth >= MAX_DEPTH) {
      refuse("", `a callback cannot call its own sampler, or nest more than ${MAX_DEPTH}`);
    }
    const [stack, lent] = [wasm.__stack_pointer.value, host.lent];
    this.#busy = true;
    depth++;
    try {
      return memory.withScratch(() => work(address));
    } catch (error) {
      // The core reports an interrupted call once, and has then recovered.
      if ((error as SamplerError | undefined)?.code !== "internal_error") throw error;
      return memory.withScratch(() => work(address));
    } finally {
      // If JavaScript's stack overflows in the module, nothing there unwinds.
      wasm.__stack_pointer.value = stack;
      host.lent = lent;
      this.#busy = false;
      depth--;
    }
  }

  /** Runs `work`, and undoes it if it throws. An argument of the wrong type gets this code. */
  #change<T>(work: (address: number) => T, code: Types.ErrorCode): T {
    return this.#enter((address) => {
      const undo = this.#keep();
      try {
        return work(address);
      } catch (error) {
        undo();
        if (error instanceof SamplerError && error.code === "invalid_request") error.code = code;
        throw error;
      }
    });
  }

  /** Copies the sampler to scratch, and returns a function that copies it back. */
  #keep(): () => void {
    const backup = memory.reserve(wasm.sampler_bytes());
    copy(this.#address, backup);
    return () => copy(backup, this.#address);
  }

  #restart(seed: bigint, isSeeded = false): void {
    wasm.reseed(this.#address, seed);
    this.#seed = seed;
    this.#isSeeded = isSeeded;
  }

  #give(call: typeof wasm.accept, tokens: unknown, option: string): void {
    this.#enter((address) => {
      const list = memory.putNumbers(memory.put(check.tokens(tokens, option)));
      this.#tell((told) => {
        call(address, told, list);
      });
      raise(takeFailure(), option);
    });
  }

  /** Makes a call that tells this many custom stages of a change in the text. */
  #tell(call: (told: number) => void): void {
    const { customs } = this.#setup;
    const hasHooks = customs.some((stage) => stage.accept ?? stage.reset);
    this.#lend(hasHooks, {}, undefined, () => {
      call(hasHooks ? customs.length : 0);
    });
  }

  /** The core cannot be told that a callback threw, so such a call is undone afterwards. */
  #lend<T>(mayThrow: unknown, given: check.Fields, report: Report | undefined, call: () => T): T {
    const undo = mayThrow ? this.#keep() : undefined;
    const lent: Lent = (host.lent = { handlers: undo && handlers(this.#setup, given, report) });
    const result = call();
    if (lent.thrown) {
      takeFailure();
      undo?.();
      throw lent.thrown[0];
    }
    return result;
  }

  #describe(): Description {
    return memory.withScratch(() => {
      const out = memory.reserve(48);
      wasm.describe(this.#live(), out);
      return [...new Float64Array(heap(), out, 6)] as Description;
    });
  }

  #sample(logits: unknown, options: unknown, report?: Report): number {
    return this.#enter((address) => {
      const given = check.fields(options, "options", CALL_OPTIONS);
      const { chain } = this.#setup;
      if (given.dry_sequence_breakers && !chain.some(({ stage }) => stage === "dry")) {
        refuse("dry_sequence_breakers", "the chain has no dry stage; add one");
      }
      const call = putCall(logits, given);
      const mayThrow =
        report ?? given.mask ?? given.random ?? given.observe ?? chain.some(isCustom);
      const token = this.#lend(mayThrow, given, report, () => wasm.sample(address, call));
      const failure = takeFailure();
      if (failure) raiseForCall(failure, chain, given);
      return token;
    });
  }
}

/** Loads the module if need be, and makes a sampler. */
export async function createSampler(options?: Types.SamplerOptions): Promise<Sampler> {
  await init();
  return new Sampler(options);
}
