/** A plan as a JavaScript program. */

import { forces, needsVocabulary, type Plan, toStage } from "../plan.js";
import { SPELLING } from "../rules.js";
import type { Notation } from "../settings.js";
import { KINDS } from "../stages.js";
import { gist, inline, lines, list, LONGER, standInLength } from "./layout.js";

/** As it reads, where a raw template can hold it. */
const literal = (text: string) =>
  /[`\r\p{Cs}]|\$\{|\\$/u.test(text) ? JSON.stringify(text) : "String.raw`" + text + "`";

const value = (item: unknown): string =>
  Array.isArray(item) ? inline(item.map(value)) : JSON.stringify(item);

const object = (fields: object) =>
  `{ ${Object.entries(fields)
    .map(([key, item]) => `${key}: ${value(item)}`)
    .join(", ")} }`;

const SOURCES: Record<Notation, string> = {
  grammar: "RULES",
  schema: `await schema(RULES, ${object(SPELLING)})`,
  pattern: "await schema(new RegExp(RULES))",
};

function constants(plan: Plan): string {
  const { chain, prompt, length, model, negative, rules, stops } = plan;
  const needsFull = chain.some(({ stage }) => KINDS[stage].needsFull);
  const names = [rules && "Grammar", stops.length && "Stops", "Vocabulary"].filter(Boolean);
  return lines(
    `import { createSampler } from "picosampler${needsFull ? "/full" : ""}";`,
    needsVocabulary(plan) && `import { ${names.join(", ")} } from "picosampler/grammar";`,
    !!rules && rules.notation !== "grammar" && `import { schema } from "picosampler/schema";`,
    "",
    "const CHAIN = [",
    ...chain.map((link) => `  ${object(toStage(link))},`),
    "];",
    `// ${gist(prompt.text)}`,
    `export const PROMPT = ${list(prompt.tokens.map(String), "  ")};`,
    !!negative && `const NEGATIVE = ${list(negative.map(String), "  ")};`,
    `export const LENGTH = ${length};`,
    `const END = ${inline(model.ends)};`,
    stops.length > 0 && `const STOPS = ${value(stops)};`,
    !!rules && `const RULES = ${literal(rules.text)};`,
  );
}

function generate(plan: Plan): string {
  const { chain, seed, breakers, negative, needsTexts, rules } = plan;
  const hasStops = plan.stops.length > 0;
  const options = [
    breakers.length && "dry_sequence_breakers: BREAKERS",
    negative && "second_row",
    needsTexts && "texts: vocabulary",
    rules && "allow: grammar.mask(logits.length)",
  ].filter(Boolean);
  return lines(
    `/** The ${hasStops ? "text" : "tokens"} after \`prompt\`. \`model\` gives the logits that follow some tokens. */`,
    `export async function generate(prompt, length, model${needsVocabulary(plan) ? ", vocabulary" : ""}) {`,
    `  const sampler = await createSampler({ chain: CHAIN, seed: ${seed}n });`,
    !!rules && `  const grammar = new Grammar(${SOURCES[rules.notation]}, vocabulary);`,
    !!rules?.limit && "  grammar.setLimit(length);",
    hasStops && "  const stops = new Stops(vocabulary, { strings: STOPS });",
    hasStops && '  let text = "";',
    "  const tokens = [...prompt];",
    "  sampler.accept(prompt);",
    "  sampler.endPrompt();",
    `  for (let step = 0; step < length${hasStops ? " && !stops.matched" : ""}; step++) {`,
    "    const logits = await model(tokens);",
    !!negative &&
      "    const second_row = await model([...NEGATIVE, ...tokens.slice(prompt.length)]);",
    `    const token = sampler.sample(logits${options.length ? `, { ${options.join(", ")} }` : ""});`,
    "    if (END.includes(token)) break;",
    "    sampler.accept(token);",
    !!rules &&
      `    ${chain.some(forces) ? "if (grammar.allows(token)) " : ""}grammar.accept(token);`,
    hasStops && "    text += stops.push(token);",
    "    tokens.push(token);",
    "  }",
    hasStops ? "  return text + stops.flush();" : "  return tokens.slice(prompt.length);",
    "}",
  );
}

function call(plan: Plan): string {
  const hasVocabulary = needsVocabulary(plan);
  const { size } = plan.model.vocabulary;
  return lines(
    `// A stand-in, so that this runs. Put your model ${hasVocabulary ? "and its vocabulary " : ""}here.`,
    "const model = (tokens) =>",
    `  Float32Array.from({ length: ${size} }, (_, id) => ((id * 31 + tokens.length * 17) % 101) / 10);`,
    hasVocabulary &&
      `const bytes = Array.from({ length: ${size} }, (_, id) => (END.includes(id) ? "" : Uint8Array.of(id % 256)));`,
    hasVocabulary &&
      "const vocabulary = await Vocabulary.fromTokens(bytes, { eos_token_id: END });",
    "",
    !!plan.rules?.limit && `// ${LONGER}`,
    `console.log(await generate(PROMPT, ${standInLength(plan)}, model${hasVocabulary ? ", vocabulary" : ""}));`,
  );
}

export function toJavaScript(plan: Plan): string {
  const breakers = lines(`const BREAKERS = ${list(plan.breakers.map(inline), "  ")};`);
  const parts = [constants(plan), generate(plan), plan.breakers.length && breakers, call(plan)];
  return parts.filter(Boolean).join("\n");
}
