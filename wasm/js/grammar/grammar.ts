import { Position } from "../../generated/grammar.js";
import json from "../../../grammars/json.gbnf";
import * as check from "../check.js";
import type { Token } from "../types.js";
import { Handle, objectOf, own, ownTwin, text } from "./handle.js";
import { tableOf, type Vocabulary } from "./vocabulary.js";

/** The text of a grammar for any JSON value. Every complete text passes `JSON.parse`. */
export const JSON_GRAMMAR: string = json;

/** One more than the compiler takes: it refuses the start of a longer text without a copy of it all. */
const TOO_LONG = 2 ** 20 + 1;

/** More than any position that fits a matcher. Later bytes are not copied. */
const MAX_SAVED = 2 ** 24;

export interface GrammarOptions {
  /** The rule to start from. The default is `root`. */
  root?: string;
}

const positionOf = (grammar: Grammar) => objectOf(grammar) as Position;

/** A grammar in GBNF, and how far a text has come in it. A call that throws changes nothing. */
export class Grammar extends Handle {
  /** Throws a `GrammarError`, with a line and a column, if `gbnf` is at fault. */
  constructor(gbnf: string, vocabulary: Vocabulary, options: GrammarOptions = {}) {
    super();
    const { root = "root" } = check.fields(options, "options", ["root"]);
    const source = text(gbnf, "grammar").slice(0, TOO_LONG);
    const table = tableOf(vocabulary);
    own(this, Position.compile(source, text(root, "root"), table));
  }

  /**
   * The tokens that may come next, for a sampler's `allow`: bit `token % 32` of word `token >> 5`.
   * Give the length of the logits if the model pads them past the vocabulary.
   */
  mask(length = 0): Uint32Array {
    return positionOf(this).mask(check.whole(length, "length", 2 ** 24));
  }

  /** Whether one token may come next. */
  allows(token: Token): boolean {
    return positionOf(this).allows(check.token(token, "token"));
  }

  /** Moves past a token, and returns whether it ends the sequence. Throws `forbidden_token`. */
  accept(token: Token): boolean {
    return positionOf(this).accept(check.token(token, "token"));
  }

  /** Whether the text so far matches the whole grammar. */
  get isComplete(): boolean {
    return positionOf(this).is_complete();
  }

  /** Goes back to before any text. */
  reset(): void {
    positionOf(this).reset();
  }

  /** The position, in the format that Rust's `Matcher` reads and writes on every target. */
  save(): Uint8Array {
    return positionOf(this).save();
  }

  /** Moves to a position that was saved under the same grammar, and returns its size. */
  restore(saved: Uint8Array): number {
    const bytes = check.array(saved, "saved", Uint8Array);
    return positionOf(this).restore(bytes.subarray(0, MAX_SAVED));
  }

  /** An independent copy, at the same position. */
  clone(): Grammar {
    return ownTwin(this, positionOf(this).twin());
  }
}
