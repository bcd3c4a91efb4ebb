/**
 * transformers.js runs any list of functions as its `logits_processor`, but its types ask for a class
 * of its own. These overloads say what it does. Without that package, they have no effect.
 */

import type { Processor } from "./types/adapters/transformers.js";

interface WithProcessors {
  logits_processor: readonly Processor[];
  [option: string]: unknown;
}

declare module "@huggingface/transformers" {
  interface PreTrainedModel {
    generate(options: WithProcessors): Promise<object>;
  }

  interface TextGenerationPipeline {
    (text: string, options: WithProcessors): Promise<{ generated_text: string }[]>;
    (texts: string[], options: WithProcessors): Promise<{ generated_text: string }[][]>;
    <Message extends { role: string }>(
      chat: Message[],
      options: WithProcessors,
    ): Promise<{ generated_text: Message[] }[]>;
  }
}
