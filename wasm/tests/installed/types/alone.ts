// Every entry's types, with no host's and no platform's beside them.

import { createSampler } from "picosampler";
import "picosampler/full";
import { generateWith } from "picosampler/generate";
import { gbnf, Grammar, Vocabulary } from "picosampler/grammar";
import "picosampler/onnxruntime";
import { choice, schema } from "picosampler/schema";
import "picosampler/settings";
import { Stops } from "picosampler/stops";
import { addSampler, logitsProcessor } from "picosampler/transformers";
import { logitProcessor } from "picosampler/web-llm";

const sampler = await createSampler({ top_p: 0.9 });
const tokenizer = await Vocabulary.fromTokens(["", "a"], { eos_token_id: 0 });
const forward = () => new Float32Array(2);
new Stops(tokenizer, { strings: ["a"] });
new Grammar(await schema(/a+/), tokenizer).setLimit(4);
addSampler({ logits_processor: [logitsProcessor(sampler)] }, sampler);
logitProcessor(sampler).prepare({ seed: 1 }).seed satisfies number;

const chosen = await generateWith(forward, [0], { tokenizer, format: choice(["yes", "no"]) });
chosen.value satisfies "yes" | "no";
const signal = { aborted: false };
const named = await generateWith(forward, [0], { tokenizer, signal, format: schema<number>({}) });
named.value satisfies number | undefined;
// @ts-expect-error An aborted reply has no value.
named.value satisfies number;
const free = await generateWith(forward, [0], { tokenizer, format: gbnf('root ::= "a"') });
// @ts-expect-error Nor has one in a grammar.
void free.value;
