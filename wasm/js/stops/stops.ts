import * as check from "../check.js";
import type { Vocabulary } from "../grammar/vocabulary.js";
import { Handle, objectOf, own, ownTwin, text } from "../handle.js";
import type { Token, Tokens } from "../types.js";
import { create } from "./matcher.js";
import { type Decoder, spellerOf, utf8 } from "./speller.js";
import { Watcher } from "./watcher.js";

export interface StopOptions {
  /** Up to 256 bytes each. They match across tokens and inside them, and special tokens' names. */
  strings?: readonly string[];
  /** Up to 32 tokens each. */
  sequences?: readonly Tokens[];
  /** What the text continues. Without it, a SentencePiece tokenizer drops the first space. */
  prompt?: Tokens;
}

/** The stop that matched, by its list and its index there. */
export interface Stop {
  list: "strings" | "sequences";
  index: number;
}

const watcherOf = (stops: Stops) => objectOf(stops) as Watcher;

/** Turns tokens into text, and ends it at the first stop. */
export class Stops extends Handle {
  constructor(vocabulary: Vocabulary | Decoder, options: StopOptions) {
    super();
    const given = check.fields(options, "options", ["strings", "sequences", "prompt"]);
    const { strings = [], sequences = [], prompt = [] } = given;
    const texts = check.list(strings, "strings", (item) => utf8(text(item, "strings")));
    const lists = check.list(sequences, "sequences", (item) => check.tokens(item, "sequences"));
    const start = create(texts, lists);
    const speller = spellerOf(vocabulary, check.tokens(prompt, "prompt"), "vocabulary");
    own(this, new Watcher(speller, start, texts.length));
  }

  /**
   * Adds a generated token, and returns the text that may now be shown. That never holds part of a
   * stop, nor half a character.
   */
  push(token: Token): string {
    return watcherOf(this).push(check.token(token, "token"));
  }

  /** The text still held back, for when generation ends without a stop. */
  flush(): string {
    return watcherOf(this).flush();
  }

  /** The stop that has matched, if one has. It stays so until `reset()`. */
  get matched(): Stop | undefined {
    const { place, strings } = watcherOf(this);
    if (place > strings) return { list: "sequences", index: place - strings - 1 };
    return place ? { list: "strings", index: place - 1 } : undefined;
  }

  /** What comes before the first stop string in a finished text, without its prompt. This changes nothing. */
  cut(finished: string): string {
    const fresh = watcherOf(this).twin(true);
    try {
      return fresh.write(text(finished, "text")) + fresh.flush();
    } finally {
      fresh.free();
    }
  }

  /** Forgets the text so far. */
  reset(): void {
    const old = watcherOf(this);
    own(this, old.twin(true));
    old.free();
  }

  /** An independent copy, with the same text so far. */
  clone(): Stops {
    return ownTwin(this, watcherOf(this).twin(false));
  }
}
