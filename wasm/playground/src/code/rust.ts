/** A plan as a Rust module. */

import type { Plan } from "../plan.js";
import { KINDS, type Link, type Parameter } from "../stages.js";
import { inline, lines, list } from "./layout.js";

const real = (value: number) => String(value).replace(/^-?\d+$/, "$&.0");

/** As it reads, where a raw string can hold it and the compiler has no lint against it. */
function literal(text: string): string {
  if (!/"#|(?![\n\t])\p{C}/u.test(text)) return `r#"${text}"#`;
  const escape = (character: string) =>
    `\\u{${character
      .replace(/\p{Cs}/u, "\ufffd")
      .codePointAt(0)
      ?.toString(16)}}`;
  return `"${text.replace(/["\\]/g, "\\$&").replace(/(?!\n)\p{C}/gu, escape)}"`;
}

function builder({ stage, values }: Link): string {
  if (stage === "logit_bias") return ".logit_bias()";
  const { parameters } = KINDS[stage];
  const number = ({ key, isReal }: Parameter) => (isReal ? real : String)(values[key] as number);
  const numbers = parameters.filter(({ isSetApart }) => !isSetApart).map(number);
  const setters = parameters
    .filter(({ isSetApart }) => isSetApart)
    .map((parameter) => `.${parameter.key}(${number(parameter)})`);
  return `.${stage}(${numbers.join(", ")})${setters.join("")}`;
}

export function toRust({ chain, seed, breakers, grammar, model }: Plan): string {
  const hasBreakers = breakers.length > 0;
  const hasGrammar = grammar !== undefined;
  const biases = chain.filter(({ stage }) => stage === "logit_bias").map(({ values }) => values);
  const history = Math.max(0, ...chain.map(({ values }) => values.last_n ?? 0));
  const sequences = breakers.map((breaker) => `&${inline(breaker)}`);
  return lines(
    hasGrammar && "use picosampler::grammar::{Compiler, Constrained, Grammar, Matcher};",
    hasGrammar && "use picosampler::vocabulary::Vocabulary;",
    `use picosampler::{Chain, ${hasBreakers ? "Request, " : ""}Sampler};`,
    "",
    ["const CHAIN: Chain = Chain::new()", ...chain.map(builder)].join("\n    ") + ";",
    `const END: &[u32] = &${inline(model.ends)};`,
    hasGrammar && `const GRAMMAR: &str = ${literal(grammar)};`,
    "",
    "/// Continues `prompt`. `model` gives the logits that follow some tokens.",
    "pub fn generate(",
    "    prompt: &[u32],",
    "    length: usize,",
    "    mut model: impl FnMut(&[u32]) -> Vec<f32>,",
    hasGrammar && "    vocabulary: Vocabulary<'_>,",
    ") -> Result<Vec<u32>, Box<dyn std::error::Error>> {",
    `    let mut sampler: Sampler<128, ${history}> = Sampler::new(CHAIN, ${seed})?;`,
    ...biases.map(
      ({ token, value }, nth) =>
        `    sampler.set_nth_bias(${nth}, &[(${token}, ${real(value as number)})])?;`,
    ),
    "    sampler.accept_all(prompt)?;",
    hasGrammar && "    let mut storage = vec![0; Grammar::storage_bound(GRAMMAR.len())];",
    hasGrammar &&
      "    let grammar = Compiler::new().vocabulary(vocabulary).compile(GRAMMAR, &mut storage)?;",
    hasGrammar && "    let matcher = Matcher::new(grammar, vocabulary, vec![0; 65_535])?;",
    hasGrammar && "    let mut sampler = Constrained::new(sampler, matcher);",
    "    let mut tokens = prompt.to_vec();",
    "    for _ in 0..length {",
    "        let logits = model(&tokens);",
    hasBreakers
      ? "        let token = sampler.sample_with(Request::new(&logits[..]).breakers(BREAKERS))?;"
      : "        let token = sampler.sample(&logits[..])?;",
    "        if END.contains(&token) {",
    "            break;",
    "        }",
    `        sampler.accept(token${hasGrammar ? ", true" : ""})?;`,
    "        tokens.push(token);",
    "    }",
    "    Ok(tokens.split_off(prompt.len()))",
    "}",
    hasBreakers && `\nconst BREAKERS: &[&[u32]] = &${list(sequences, "    ")};`,
  );
}
