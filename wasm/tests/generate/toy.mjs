// A vocabulary of characters and a few longer tokens, and models that need no weights.

import { Vocabulary } from "../../pkg/grammar.js";

const ASCII = Array.from({ length: 95 }, (_, code) => String.fromCharCode(32 + code));
const EURO = [Uint8Array.of(0xe2, 0x82), Uint8Array.of(0xac)];
const SPECIAL = ["<end>", "<s>", "[CALL]", "</think>"].map((special) => ({ special }));
const TOKENS = [...SPECIAL, ...ASCII, "\n", '{"', '":', "name", "\nUs", "er: so", ...EURO];

export const [END, START, CALL] = [0, 1, 2];
export const SIZE = TOKENS.length;
export const tokenizer = await Vocabulary.fromTokens(TOKENS, { eos_token_id: END });

export const id = (token) => TOKENS.findIndex((it) => (it.special ?? it) === token);
export const spell = (text) => [...text].map(id);

/** A forward pass that wants these tokens, and then the end. `calls` lists what it was given. */
export function scripted(tokens) {
  const forward = (unseen) => {
    const seen = forward.calls.push(unseen) && forward.calls.flat().length - 1;
    const logits = new Float32Array(SIZE);
    logits[tokens[seen] ?? END] = 30;
    return logits;
  };
  return Object.assign(forward, { calls: [] });
}

/** A forward pass with no taste, which never ends by itself. */
export const babble = () => new Float32Array(SIZE).fill(-30, END, END + 1);
