/** A plan as a JavaScript module. */

import type { Plan } from "../plan.js";
import { toStage } from "../stages.js";
import { inline, lines, list } from "./layout.js";

/** As it reads, where a raw template can hold it. */
const literal = (text: string) =>
  /[`\r\p{Cs}]|\$\{|\\$/u.test(text) ? JSON.stringify(text) : "String.raw`" + text + "`";

const object = (fields: object) =>
  `{ ${Object.entries(fields)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join(", ")} }`;

export function toJavaScript({ chain, seed, breakers, grammar, model }: Plan): string {
  const hasBreakers = breakers.length > 0;
  const hasGrammar = grammar !== undefined;
  const options = [
    hasBreakers && "dry_sequence_breakers: BREAKERS",
    hasGrammar && "allow: grammar.mask(logits.length)",
  ].filter(Boolean);
  return lines(
    `import { createSampler } from "picosampler";`,
    hasGrammar && `import { Grammar } from "picosampler/grammar";`,
    "",
    "const chain = [",
    ...chain.map((link) => `  ${object(toStage(link))},`),
    "];",
    `const END = ${inline(model.ends)};`,
    hasGrammar && `const GRAMMAR = ${literal(grammar)};`,
    "",
    "/** Continues `prompt`. `model` gives the logits that follow some tokens. */",
    `export async function generate(prompt, length, model${hasGrammar ? ", vocabulary" : ""}) {`,
    `  const sampler = await createSampler({ chain, seed: ${seed}n });`,
    hasGrammar && "  const grammar = new Grammar(GRAMMAR, vocabulary);",
    "  const tokens = [...prompt];",
    "  sampler.accept(prompt);",
    "  for (let step = 0; step < length; step++) {",
    "    const logits = await model(tokens);",
    `    const token = sampler.sample(logits${options.length ? `, { ${options.join(", ")} }` : ""});`,
    "    if (END.includes(token)) break;",
    "    sampler.accept(token);",
    hasGrammar && "    grammar.accept(token);",
    "    tokens.push(token);",
    "  }",
    "  return tokens.slice(prompt.length);",
    "}",
    hasBreakers && `\nconst BREAKERS = ${list(breakers.map(inline), "  ")};`,
  );
}
