import { Watcher } from "../../generated/grammar.js";
import * as check from "../check.js";
import type { Token, Tokens } from "../types.js";
import { Handle, objectOf, own, ownTwin, text } from "./handle.js";
import { tableOf, type Vocabulary } from "./vocabulary.js";

export interface StopOptions {
  /** Up to 256 bytes each. They match across tokens and inside them, and special tokens' names. */
  strings?: readonly string[];
  /** Up to 32 tokens each. */
  sequences?: readonly Tokens[];
}

/** The stop that matched, by its list and its index there. */
export interface Stop {
  list: "strings" | "sequences";
  index: number;
}

const watcherOf = (stops: Stops) => objectOf(stops) as Watcher;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Turns tokens into text, and ends it at the first stop. */
export class Stops extends Handle {
  constructor(vocabulary: Vocabulary, options: StopOptions) {
    super();
    const { strings = [], sequences = [] } = check.fields(options, "options", [
      "strings",
      "sequences",
    ]);
    const texts = check.list(strings, "strings", (item) => text(item, "strings"));
    const lists = check.list(sequences, "sequences", (item) => [
      ...check.tokens(item, "sequences"),
    ]);
    const lengths = Uint32Array.from(lists, (list) => list.length);
    own(this, Watcher.create(tableOf(vocabulary), texts, Uint32Array.from(lists.flat()), lengths));
  }

  /**
   * Adds a generated token, and returns the text that may now be shown. That never holds part of a
   * stop, nor half a character.
   */
  push(token: Token): string {
    return decoder.decode(watcherOf(this).push(check.token(token, "token")));
  }

  /** The text still held back, for when generation ends without a stop. */
  flush(): string {
    return decoder.decode(watcherOf(this).flush());
  }

  /** The stop that has matched, if one has. It stays so until `reset()`. */
  get matched(): Stop | undefined {
    const [string, sequence] = [
      watcherOf(this).matched_string(),
      watcherOf(this).matched_sequence(),
    ];
    if (string !== undefined) return { list: "strings", index: string };
    return sequence === undefined ? undefined : { list: "sequences", index: sequence };
  }

  /** What comes before the first stop string in a finished text, without its prompt. This changes nothing. */
  cut(finished: string): string {
    return decoder.decode(watcherOf(this).cut(text(finished, "text")));
  }

  /** Forgets the text so far. */
  reset(): void {
    watcherOf(this).reset();
  }

  /** An independent copy, with the same text so far. */
  clone(): Stops {
    return ownTwin(this, watcherOf(this).twin());
  }
}
