/** From the objects that hold a tokenizer to what a module reads. */

import * as check from "../check.js";
import type { Token } from "../types.js";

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

export function endTokens(ends: unknown, option = "eos_token_id"): Uint32Array | undefined {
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

/** A part of `tokenizer.json`. Version 3 of transformers.js keeps each inside an object of its own. */
const unwrap = (part: unknown): unknown => (part as { config?: unknown } | null)?.config ?? part;

/** The parsed file, the end tokens, and whether those with the usual names join them. */
export function readTokenizer(tokenizer: object, options: object): [object, Uint32Array, boolean] {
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
    model: unwrap(model),
    decoder: unwrap(decoder),
    pre_tokenizer: unwrap(pre_tokenizer),
    added_tokens,
  };
  return [file, ends, ends !== named];
}
