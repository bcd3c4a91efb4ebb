// The one call, with every module that it can need, over a model that has no taste.

import { generateWith } from "picosampler/generate";
import { Vocabulary } from "picosampler/grammar";
import { schema } from "picosampler/schema";

async function write() {
  const tokenizer = await Vocabulary.fromTokens(["", ..."[],0123456789"], { eos_token_id: 0 });
  const format = schema({ type: "array", items: { type: "integer" }, minItems: 3 });
  const options = { tokenizer, format, temperature: 1, seed: 1, max_new_tokens: 20 };
  return (await generateWith(() => new Float32Array(tokenizer.size), [0], options)).text;
}

globalThis.reply = write().catch((error) => error.message);
