/** The worker that holds transformers.js and a model. It gives logits, and samples nothing. */

import { messageOf } from "../problem.js";
import { Files } from "./files.js";
import { blame, open, type Opened } from "./open.js";
import type { Call, Calls, Reply } from "./protocol.js";
import { Reader } from "./reader.js";

const reply = (message: Reply) => postMessage(message);

let opened: Opened;
const lanes: Reader[] = [];

function inTemplate(prompt: string, system: string): string {
  const messages = [{ role: "user", content: prompt }];
  if (system) messages.unshift({ role: "system", content: system });
  const options = { tokenize: false, add_generation_prompt: true } as const;
  try {
    return opened.tokenizer.apply_chat_template(messages, options);
  } catch (error) {
    throw new Error(`The model’s chat template refuses this: ${messageOf(error)}`);
  }
}

const calls: Calls = {
  async load(origin) {
    const files = new Files(origin, (progress) => reply({ progress }));
    opened = await open(files);
    await files.keep();
    return opened.facts;
  },

  encode({ prompt, system }) {
    const isChat = system !== undefined;
    const text = isChat ? inTemplate(prompt, system) : prompt;
    // A template writes the special tokens itself.
    const tokens = opened.tokenizer.encode(text, { add_special_tokens: !isChat });
    if (!tokens.length) throw new Error("This model needs a prompt.");
    return Promise.resolve({ tokens, text });
  },

  logits({ prompt, written, lane }) {
    const length = prompt.length + written.length;
    return (lanes[lane] ??= new Reader(opened.model))
      .logits(prompt, written)
      .catch(blame(() => `The model failed on a text of ${length} tokens. Try a shorter one.`));
  },
};

onmessage = async ({ data: { name, argument } }: MessageEvent<Call>) => {
  try {
    reply({ result: await calls[name](argument as never) });
  } catch (error) {
    reply({ error: messageOf(error) });
  }
};
