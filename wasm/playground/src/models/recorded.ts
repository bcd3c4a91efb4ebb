/** Rows of GPT-2's logits from the project's test data, each as a model with one step. */

import { Vocabulary } from "picosampler/grammar";
import { fetchAsset, type Model, PACKAGE_HISTORY } from "./model.js";

export interface Recording extends Model {
  title: string;
}

interface Notes {
  vocab: number;
  rows: { kind: string; entropy_bits: number; text: string; history: number[] }[];
}

const json = async <T>(name: string) => (await (await fetchAsset(name)).json()) as T;

const fromHex = (hex: string) =>
  Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));

export async function loadRecordings(): Promise<Recording[]> {
  const [{ vocab, rows }, { tokens, eos }, file] = await Promise.all([
    json<Notes>("gpt2.json"),
    json<{ tokens: string[]; eos: number[] }>("gpt2-vocab.json"),
    fetchAsset("gpt2.npy").then((response) => response.arrayBuffer()),
  ]);
  const vocabulary = await Vocabulary.fromTokens(tokens.map(fromHex), { eos_token_id: eos });
  // A .npy file ends in its data.
  const all = new Float32Array(file, file.byteLength - 4 * vocab * rows.length);
  return rows.map(({ kind, entropy_bits, text, history }, row) => ({
    title: `${row + 1}: ${kind}, ${entropy_bits.toFixed(1)} bits of entropy`,
    vocabulary,
    ends: eos,
    history: PACKAGE_HISTORY,
    recordedPrompt: text,
    encode: () => Promise.resolve({ tokens: history, text }),
    logits: () => Promise.resolve(all.subarray(row * vocab, (row + 1) * vocab)),
  }));
}
