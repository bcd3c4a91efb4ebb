import { Table } from "../../generated/grammar.js";
import * as check from "../check.js";
import { refuse } from "../error.js";
import type { Token, Tokens } from "../types.js";
import { Handle, objectOf, own, text } from "./handle.js";
import { init } from "./load.js";

export interface VocabularyOptions {
  /** The tokens that end a sequence. A grammar allows them exactly when its text is complete. */
  eos_token_id?: Token | Tokens;
}

/** The parts of a transformers.js tokenizer, or of a parsed `tokenizer.json`, that are read. */
interface Tokenizer {
  _tokenizerJSON?: Tokenizer;
  eos_token_id?: Token | null;
  model?: object;
  added_tokens?: unknown;
  decoder?: unknown;
  pre_tokenizer?: unknown;
}

/** The module's memory is 4 GiB at most, and holds the tokens twice while it files them. */
const MAX_BYTES = 2 ** 28;

function endTokens(ends: unknown): Uint32Array | undefined {
  if (ends === undefined) return undefined;
  return check.tokens(typeof ends === "object" ? ends : [ends], "eos_token_id");
}

const namedEnds = (options: unknown) =>
  endTokens(check.fields(options, "options", ["eos_token_id"]).eos_token_id);

/** A part of `tokenizer.json`. Version 3 of transformers.js keeps each inside an object of its own. */
const unwrap = (part: unknown): unknown => (part as { config?: unknown } | null)?.config ?? part;

/** Each token's bytes. Make one for a model, and share it among grammars and stops. */
export class Vocabulary extends Handle {
  private constructor() {
    super();
  }

  /**
   * From a transformers.js tokenizer or a parsed `tokenizer.json`, of byte-level BPE or
   * SentencePiece. Unless the options name one, a sequence ends with the tokenizer's own end token
   * or, if it names none, with the special tokens that have the usual names, such as `</s>` and
   * `<|endoftext|>`.
   */
  static async fromTokenizer(
    tokenizer: object,
    options: VocabularyOptions = {},
  ): Promise<Vocabulary> {
    const given = Object(tokenizer) as Tokenizer;
    const { model, added_tokens, decoder, pre_tokenizer } = given._tokenizerJSON ?? given;
    if (!model) check.expected("tokenizer", "a tokenizer or a parsed tokenizer.json", tokenizer);
    // Settings that name no end token give an empty list.
    const named = namedEnds(options);
    const ends = named?.length ? named : endTokens(given.eos_token_id ?? undefined);
    const file = {
      // The merges are most of the file, and say nothing about bytes.
      model: { ...(unwrap(model) as object), merges: undefined },
      decoder: unwrap(decoder),
      pre_tokenizer: unwrap(pre_tokenizer),
      added_tokens,
    };
    await init();
    return own(new Vocabulary(), Table.from_tokenizer(JSON.stringify(file), ends));
  }

  /** From each token's bytes or text, in id order. Give control tokens no bytes. */
  static async fromTokens(
    tokens: readonly (Uint8Array | string)[],
    options: Required<VocabularyOptions>,
  ): Promise<Vocabulary> {
    const encoder = new TextEncoder();
    const pieces = check.list(tokens, "tokens", (token, id) => {
      if (typeof token === "string") return encoder.encode(token);
      if (check.typeName(token) === "Uint8Array") return token as Uint8Array;
      return check.expected(`tokens[${id}]`, "a Uint8Array or a string", token);
    });
    const lengths = Uint32Array.from(pieces, (piece) => piece.length);
    const total = lengths.reduce((sum, length) => sum + length, 0);
    const bytes = new Uint8Array(check.whole(total, "the tokens' bytes", MAX_BYTES));
    pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
    const ends =
      namedEnds(options) ??
      refuse("eos_token_id", "give the tokens that end a sequence, or []", "invalid_config");
    await init();
    return own(new Vocabulary(), Table.from_tokens(bytes, lengths, ends));
  }

  /** How many tokens there are. */
  get size(): number {
    return tableOf(this).size();
  }

  /** A token's bytes, which are empty for a control token. */
  bytes(token: Token): Uint8Array {
    return tableOf(this).bytes(check.whole(token, "token", this.size - 1));
  }

  /** Whether a token ends a sequence. */
  isEnd(token: Token): boolean {
    return tableOf(this).is_end(check.token(token, "token"));
  }

  /** The tokens that a text of up to 256 bytes stands for as a key of `logit_bias`. */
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
}

/** @internal */
export function tableOf(vocabulary: Vocabulary): Table {
  // The likely mistake is a promise that was not awaited.
  if (!(vocabulary instanceof Vocabulary)) check.expected("vocabulary", "a Vocabulary", vocabulary);
  return objectOf(vocabulary) as Table;
}
