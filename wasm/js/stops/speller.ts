/** From tokens to their text, one at a time. */

import { expected } from "../check.js";

/** The part of a tokenizer of transformers.js, or of `@huggingface/tokenizers`, that is used. */
export interface Decoder {
  decode(
    tokens: number[],
    options: { skip_special_tokens: boolean; clean_up_tokenization_spaces: boolean },
  ): string;
}

/** @internal */
export interface Speller {
  /** The bytes that a token adds, or the name of a special one. */
  spell(token: number): Uint8Array | string;
  /** The bytes of an unfinished character, if it holds any back. */
  flush(): Uint8Array;
  /** An independent speller: one at the same place, or one at the start. */
  twin(isFresh: boolean): Speller;
  free(): void;
}

/** @internal */
export const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

/**
 * A decoder's text for a token depends on its neighbours: it may drop a first space, and cannot
 * show half a character. So new tokens are decoded after those that were last shown.
 */
function fromDecoder(decoder: Decoder, start: number[], shown = start, held: number[] = []) {
  const decode = (tokens: number[], skip_special_tokens = true) =>
    tokens.length
      ? decoder.decode(tokens, { skip_special_tokens, clean_up_tokenization_spaces: false })
      : "";
  const release = (isLast: boolean) => {
    const text = decode([...shown, ...held]).slice(decode(shown).length);
    if (!held.length || (text.endsWith("\uFFFD") && !isLast)) return utf8("");
    [shown, held] = [held, []];
    return utf8(text);
  };
  const speller: Speller = {
    spell(token) {
      const name = decode([token]) ? "" : decode([token], false);
      if (!name) held = [...held, token];
      return name || release(false);
    },
    flush: () => release(true),
    twin: (isFresh) => fromDecoder(decoder, start, isFresh ? start : shown, isFresh ? [] : held),
    free: () => undefined,
  };
  return speller;
}

/** @internal For a `Vocabulary` or a tokenizer, and the text that follows `prompt`. */
export function spellerOf(source: unknown, prompt: Uint32Array, option: string): Speller {
  const given = Object(source) as Partial<Decoder> & { speller?: () => Speller };
  if (given.speller) return given.speller();
  if (!given.decode) expected(option, "a Vocabulary or a tokenizer", source);
  return fromDecoder(given as Decoder, [...prompt.subarray(-1)]);
}
