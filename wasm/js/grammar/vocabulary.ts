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

export interface TokenizerOptions extends VocabularyOptions {
  /** The model's `generation_config`, or its parsed file. Its end tokens join the default ones. */
  generation_config?: object | null;
}

/** The parts of a transformers.js pipeline that are read. */
interface Pipeline {
  tokenizer?: unknown;
  model?: { generation_config?: unknown };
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

function endTokens(ends: unknown, option = "eos_token_id"): Uint32Array | undefined {
  if (ends === undefined) return undefined;
  return check.tokens(typeof ends === "object" ? ends : [ends], option);
}

/** The end tokens that a tokenizer or a generation config names. */
function endsOf(source: unknown, option: string): number[] {
  if (source === undefined || source === null) return [];
  if (Object(source) !== source) check.expected(option, "an object", source);
  const ends = (source as Tokenizer).eos_token_id ?? undefined;
  return [...(endTokens(ends, `${option}.eos_token_id`) ?? [])];
}

const isSpecial = (token: unknown): token is { special: string } =>
  typeof (token as { special?: unknown } | null)?.special === "string";

/** A part of `tokenizer.json`. Version 3 of transformers.js keeps each inside an object of its own. */
const unwrap = (part: unknown): unknown => (part as { config?: unknown } | null)?.config ?? part;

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
    const pipeline = Object(tokenizer) as Pipeline;
    const given = Object(pipeline.tokenizer ?? tokenizer) as Tokenizer;
    const { model, added_tokens, decoder, pre_tokenizer } = given._tokenizerJSON ?? given;
    if (!model) check.expected("tokenizer", "a tokenizer or a parsed tokenizer.json", tokenizer);
    const { eos_token_id, generation_config = pipeline.model?.generation_config } = check.fields(
      options,
      "options",
      ["eos_token_id", "generation_config"],
    );
    // Settings that name no end token give an empty list.
    const named = endTokens(eos_token_id);
    const ends = named?.length
      ? named
      : Uint32Array.from([
          ...endsOf(given, "tokenizer"),
          ...endsOf(generation_config, "generation_config"),
        ]);
    const file = {
      // The merges are most of the file, and say nothing about bytes.
      model: { ...(unwrap(model) as object), merges: undefined },
      decoder: unwrap(decoder),
      pre_tokenizer: unwrap(pre_tokenizer),
      added_tokens,
    };
    await init();
    return own(new Vocabulary(), Table.from_tokenizer(JSON.stringify(file), ends, ends !== named));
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
}

/** @internal */
export function tableOf(vocabulary: Vocabulary): Table {
  // The likely mistake is a promise that was not awaited.
  if (!(vocabulary instanceof Vocabulary)) check.expected("vocabulary", "a Vocabulary", vocabulary);
  return objectOf(vocabulary) as Table;
}
