import { Position, type Table } from "../../generated/grammar.js";
import json from "../../../grammars/json.gbnf";
import * as check from "../check.js";
import { refuse } from "../error.js";
import { Handle, objectOf, own, ownTwin, text } from "../handle.js";
import type { Token } from "../types.js";
import { rewind } from "./load.js";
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
  /**
   * Texts and tokens. The text is then free until one of them comes, follows the grammar after it,
   * and is free again, any number of times.
   */
  triggers?: readonly (string | Token)[];
}

/** @internal */
export function positionOf(grammar: Grammar): Position {
  rewind();
  return objectOf(grammar) as Position;
}

function compile(source: unknown, root: unknown, table: Table): Position {
  if (typeof source === "string") {
    return Position.compile(source.slice(0, TOO_LONG), text(root ?? "root", "root"), table);
  }
  const compiled = (source as { table?: unknown } | undefined)?.table ?? source;
  if (!ArrayBuffer.isView(compiled)) check.expected("grammar", "GBNF, a table or a format", source);
  if (root !== undefined) refuse("root", "only GBNF has rules to choose from");
  return Position.load(check.array(compiled, "grammar", Uint8Array), table);
}

/** Replaces `inner` by the grammar that triggers it. */
function triggered(inner: Position, triggers: unknown, table: Table): Position {
  try {
    const all = check.list(triggers, "triggers", (trigger) => trigger);
    const texts = all.filter((trigger) => typeof trigger === "string");
    const others = all.filter((trigger) => typeof trigger !== "string");
    return inner.triggered(texts, check.tokens(others, "triggers"), table);
  } finally {
    inner.free();
  }
}

/** @internal */
export function startOf(source: unknown, table: Table, options: unknown): Position {
  const { root, triggers } = check.fields(options, "options", ["root", "triggers"]);
  const position = compile(source, root, table);
  return triggers === undefined ? position : triggered(position, triggers, table);
}

/** A grammar, and how far a text has come in it. A call that throws changes nothing. */
export class Grammar extends Handle {
  /**
   * From GBNF, a compiled table, or a format of `picosampler/schema`. A fault in GBNF throws a
   * `GrammarError`, with a line and a column.
   */
  constructor(
    source: string | Uint8Array | { readonly table: Uint8Array },
    vocabulary: Vocabulary,
    options: GrammarOptions = {},
  ) {
    super();
    own(this, startOf(source, tableOf(vocabulary), options));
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

  /**
   * From here on, allows only tokens after which the text can be completed and ended within this
   * many, the end token included. `undefined` lifts the limit. Throws `limit_too_small`.
   */
  setLimit(tokens: number | undefined): void {
    positionOf(this).set_limit(tokens === undefined ? tokens : check.whole(tokens, "limit"));
  }

  /** What the limit has left, the end token included. */
  get tokensLeft(): number | undefined {
    return positionOf(this).tokens_left();
  }

  /** The bytes that must come next, up to 1,024. They may end inside a character. */
  forcedBytes(): Uint8Array {
    return positionOf(this).forced_bytes();
  }

  /** Tokens that need no sampling: accept each, and then ask again. No end token is among them. */
  forcedTokens(): number[] {
    return [...positionOf(this).forced_tokens()];
  }

  /** Goes back to before any text, and renews the limit. */
  reset(): void {
    positionOf(this).reset();
  }

  /** The position and the limit, in the format that Rust's `Matcher` reads and writes on every target. */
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
