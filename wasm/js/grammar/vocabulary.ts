import { Position, Table } from "../../generated/grammar.js";
import * as check from "../check.js";
import { refuse } from "../error.js";
import { Handle, objectOf, own, text } from "../handle.js";
import type { Speller } from "../stops/speller.js";
import type { Token, Tokens } from "../types.js";
import { type Engine, spellerOf } from "./engine.js";
import { init, rewind } from "./load.js";
import { endTokens, readTokenizer } from "./tokenizer.js";

export interface VocabularyOptions {
  /** The tokens that end a sequence. A grammar allows them exactly when its text is complete. */
  eos_token_id?: Token | Tokens;
}

export interface TokenizerOptions extends VocabularyOptions {
  /** The model's `generation_config`, or its parsed file. Its end tokens join the default ones. */
  generation_config?: object | null;
}

/** The module's memory is 4 GiB at most, and holds the tokens twice while it files them. */
const MAX_BYTES = 2 ** 28;

const isSpecial = (token: unknown): token is { special: string } =>
  typeof (token as { special?: unknown } | null)?.special === "string";

/** Each token's bytes. Make one for a model, and share it among grammars and stops. */
export class Vocabulary extends Handle {
  private constructor() {
    super();
  }

  /**
   * From a transformers.js pipeline or tokenizer, or a parsed `tokenizer.json`, of byte-level BPE
   * or SentencePiece. Unless `eos_token_id` names them, the end tokens are the tokenizer's own, the
   * generation config's, and those with the usual names, such as `</s>` and `<end_of_turn>`. A
   * pipeline brings its generation config with it.
   */
  static async fromTokenizer(
    tokenizer: object,
    options: TokenizerOptions = {},
  ): Promise<Vocabulary> {
    const parts = readTokenizer(tokenizer, options);
    await init();
    return own(new Vocabulary(), Table.from_tokenizer(...parts));
  }

  /** From each token's bytes or text, in id order. Give a special token as `{ special: name }`. */
  static async fromTokens(
    tokens: readonly (Uint8Array | string | { special: string })[],
    options: Required<VocabularyOptions>,
  ): Promise<Vocabulary> {
    const encoder = new TextEncoder();
    const pieces = check.list(tokens, "tokens", (token, id) => {
      if (typeof token === "string") return encoder.encode(token);
      if (check.typeName(token) === "Uint8Array") return token as Uint8Array;
      if (isSpecial(token)) return encoder.encode(token.special);
      return check.expected(`tokens[${id}]`, "a Uint8Array, a string or { special: name }", token);
    });
    const lengths = Uint32Array.from(pieces, (piece) => piece.length);
    const areNames = Uint8Array.from(tokens, (token) => Number(isSpecial(token)));
    const total = lengths.reduce((sum, length) => sum + length, 0);
    const bytes = new Uint8Array(check.whole(total, "the tokens' bytes", MAX_BYTES));
    pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
    const ends =
      endTokens(check.fields(options, "options", ["eos_token_id"]).eos_token_id) ??
      refuse("eos_token_id", "give the tokens that end a sequence, or []", "invalid_config");
    await init();
    return own(new Vocabulary(), Table.from_tokens(bytes, lengths, areNames, ends));
  }

  /** How many tokens there are. */
  get size(): number {
    return tableOf(this).size();
  }

  /** A token's bytes, which are empty for a special token. */
  bytes(token: Token): Uint8Array {
    return tableOf(this).bytes(check.whole(token, "token", this.size - 1));
  }

  /** A special token's name, such as `<|im_start|>`. Other tokens have none. */
  name(token: Token): string | undefined {
    return tableOf(this).name(check.whole(token, "token", this.size - 1));
  }

  /** Whether a token ends a sequence. */
  isEnd(token: Token): boolean {
    return tableOf(this).is_end(check.token(token, "token"));
  }

  /** The tokens that a text of up to 256 bytes stands for as a key of `logit_bias`, names included. */
  encode(key: string): number[] {
    return [...tableOf(this).encode(text(key, "text"))];
  }

  /** The token sequences that stand for these texts in `dry_sequence_breakers`. */
  breakers(texts: readonly string[]): number[][] {
    const breakers: number[][] = [];
    for (const breaker of check.list(texts, "texts", (item) => text(item, "texts"))) {
      const words = tableOf(this).breakers(breaker);
      for (let at = 0; at < words.length;) {
        const length = words[at++] as number;
        breakers.push([...words.subarray(at, (at += length))]);
      }
    }
    return breakers;
  }

  /** @internal */
  engine(): Engine {
    return { Position, table: tableOf(this) };
  }

  /** @internal */
  speller(): Speller {
    return spellerOf(tableOf(this));
  }
}

/** @internal */
export function tableOf(vocabulary: Vocabulary): Table {
  // The likely mistake is a promise that was not awaited.
  if (!(vocabulary instanceof Vocabulary)) check.expected("vocabulary", "a Vocabulary", vocabulary);
  rewind();
  return objectOf(vocabulary) as Table;
}
