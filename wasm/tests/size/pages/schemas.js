import { generate } from "picosampler/generate";
import { schema, tools } from "picosampler/schema";

for (const format of [schema({ type: "object" }), tools([{ name: "wait" }])]) {
  console.log(await generate(globalThis.pipeline, [{ role: "user", content: "Hi" }], { format }));
}
