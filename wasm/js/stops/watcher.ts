/** A stop matcher, and the text that it holds back. */

import * as matcher from "./matcher.js";
import { type Speller, utf8 } from "./speller.js";

/** No sequence holds this id. */
const NO_TOKEN = 2 ** 32 - 1;

const NOTHING = new Uint8Array();

function joined(first: Uint8Array, second: Uint8Array): Uint8Array {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

const toText = (bytes: Uint8Array) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);

export class Watcher {
  /** The matched stop's place among the strings and then the sequences, from 1. None is 0. */
  place = 0;
  #state: Uint8Array;
  #held: Uint8Array = NOTHING;

  /** `start` is a matcher of so many `strings` that has seen no text. */
  constructor(
    readonly speller: Speller,
    readonly start: Uint8Array,
    readonly strings: number,
  ) {
    this.#state = start.slice();
  }

  push(token: number): string {
    return this.place ? "" : this.#add(token, this.speller.spell(token));
  }

  /** Adds a text that is no token's. */
  write(text: string): string {
    return this.#add(NO_TOKEN, utf8(text));
  }

  flush(): string {
    const rest = this.place ? NOTHING : this.speller.flush();
    const [shown, held] = [rest.length ? this.#add(NO_TOKEN, rest) : "", this.#held];
    this.#held = NOTHING;
    return shown + toText(held);
  }

  twin(isFresh: boolean): Watcher {
    const twin = new Watcher(this.speller.twin(isFresh), this.start, this.strings);
    if (isFresh) return twin;
    [twin.place, twin.#state, twin.#held] = [this.place, this.#state.slice(), this.#held];
    return twin;
  }

  free(): void {
    this.speller.free();
  }

  #add(token: number, piece: Uint8Array | string): string {
    const isName = typeof piece === "string";
    const bytes = isName ? utf8(piece) : piece;
    const [place, hold] = matcher.push(this.#state, this.strings, token, bytes, isName);
    const text = isName ? this.#held : joined(this.#held, bytes);
    const shown = Math.max(text.length - hold, 0);
    [this.place, this.#held] = [place, place ? NOTHING : text.subarray(shown)];
    return toText(text.subarray(0, shown));
  }
}
