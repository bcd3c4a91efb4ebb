// Our types where they meet those of transformers.js and Zod. It is checked, and never run.

import { pipeline } from "@huggingface/transformers";
import { createSampler } from "picosampler";
import { generate } from "picosampler/generate";
import { schema, tools } from "picosampler/schema";
import { Stops } from "picosampler/stops";
import { addSampler, logitsProcessor } from "picosampler/transformers";
import { z } from "zod";

const [sampler, model] = [await createSampler(), await pipeline("text-generation")];
const [output] = await model("a", { logits_processor: [logitsProcessor(sampler)] });
output.generated_text satisfies string;
await model([{ role: "user", content: "a" }], { logits_processor: [logitsProcessor(sampler)] });
await model.model.generate({ logits_processor: [logitsProcessor(sampler)] });
await model("a", addSampler({ temperature: 0.5, max_new_tokens: 4 }, sampler));
await model.model.generate(addSampler({ logits_processor: [logitsProcessor(sampler)] }, sampler));
new Stops(model.tokenizer, { strings: ["a"] });

const Pet = z.object({ name: z.string(), age: z.string().transform(Number) });
const { value } = await generate(model, "a", { format: schema(Pet) });
value satisfies { name: string; age: number };
// @ts-expect-error The value is no `any`.
void value.colour;

const format = tools([
  { name: "adopt", parameters: Pet },
  { type: "function", function: { name: "wait" } },
]);
for (const call of (await generate(model, [{ role: "user", content: "a" }], { format }))
  .tool_calls) {
  if (call.name === "adopt") call.arguments.age satisfies number;
  else call.name satisfies "wait";
}
await generate(model, "a", { signal: AbortSignal.timeout(9), min_new_tokens: 2 });
