/** A plan as a Rust program. */

import { needsVocabulary, type Plan } from "../plan.js";
import { type Rules, SPELLING } from "../rules.js";
import type { Notation } from "../settings.js";
import { gist, lines, list, LONGER, standInLength } from "./layout.js";
import { builder, capacities, literal, quoted, setters, slice } from "./rust-values.js";

/** What each step's request lends. A sampler with a grammar lends the texts itself. */
const lent = ({ breakers, negative, needsTexts, rules }: Plan): string =>
  (breakers.length ? ".breakers(BREAKERS)" : "") +
  (negative ? ".second_row(&second)" : "") +
  (needsTexts && !rules ? ".texts(&vocabulary)" : "");

function constants(plan: Plan): string {
  const { chain, prompt, length, model, negative, rules, stops } = plan;
  const needsSchemaCrate = !!rules && rules.notation !== "grammar";
  const names = [
    "Chain",
    setters(chain).some((call) => call.includes("(List::")) && "List",
    lent(plan) && "Request",
    "Sampler",
    negative && "SecondRow",
  ].filter(Boolean);
  return lines(
    rules?.notation === "grammar" &&
      "use picosampler::grammar::{Compiler, Constrained, Grammar, Matcher};",
    needsSchemaCrate && "use picosampler::grammar::{Constrained, Matcher};",
    stops.length > 0 && "use picosampler::stop::StopMatcher;",
    needsVocabulary(plan) && "use picosampler::vocabulary::Vocabulary;",
    `use picosampler::{${names.join(", ")}};`,
    needsSchemaCrate && "use picosampler_schema::Compiler; // from the crate picosampler-schema",
    "",
    ["const CHAIN: Chain = Chain::new()", ...chain.map(builder)].join("\n    ") + ";",
    `// ${gist(prompt.text)}`,
    `const PROMPT: &[u32] = &${list(prompt.tokens.map(String), "    ")};`,
    !!negative && `const NEGATIVE: &[u32] = &${list(negative.map(String), "    ")};`,
    `const LENGTH: u32 = ${length};`,
    `const END: &[u32] = ${slice(model.ends)};`,
    stops.length > 0 && `const STOPS: &[&str] = ${slice(stops.map(quoted))};`,
    !!rules && `const RULES: &str = ${literal(rules.text)};`,
    "",
    "type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;",
  );
}

const compiled = (call: string) => [
  `    let compiled = Compiler::new()${call}?;`,
  "    let grammar = compiled.grammar();",
];

const COMPILING: Record<Notation, string[]> = {
  grammar: [
    "    let mut storage = vec![0; Grammar::storage_bound(RULES.len())];",
    "    let grammar = Compiler::new().vocabulary(vocabulary).compile(RULES, &mut storage)?;",
  ],
  schema: compiled(
    Object.entries(SPELLING)
      .map(([option, value]) => `.${option}(${value})`)
      .join("") + ".schema(RULES)",
  ),
  pattern: compiled('.pattern(RULES, "")'),
};

const constrain = ({ notation, limit }: Rules): (string | false)[] => [
  ...COMPILING[notation],
  `    let words = vec![0; 65_535${limit ? " + grammar.limit_words()" : ""}];`,
  `    let ${limit ? "mut " : ""}matcher = Matcher::new(grammar, vocabulary, words)?;`,
  !!limit && "    matcher.set_limit(Some(length))?;",
  "    let mut sampler = Constrained::new(sampler, matcher);",
];

const WATCH_STOPS = [
  "        text.extend(vocabulary.bytes(token).unwrap_or_default());",
  "        let progress = stops.push_token(vocabulary, token);",
  "        if progress.stop.is_some() {",
  "            text.truncate(text.len() - progress.hold);",
  "            break;",
  "        }",
];

function generate(plan: Plan): string {
  const { chain, seed, negative, rules } = plan;
  const hasStops = plan.stops.length > 0;
  return lines(
    `/// The ${hasStops ? "text" : "tokens"} after \`prompt\`. \`model\` gives the logits that follow some tokens.`,
    "fn generate(",
    "    prompt: &[u32],",
    "    length: u32,",
    "    mut model: impl FnMut(&[u32]) -> Vec<f32>,",
    needsVocabulary(plan) && "    vocabulary: Vocabulary<'_>,",
    `) -> Result<${hasStops ? "String" : "Vec<u32>"}> {`,
    `    let mut sampler: Sampler<128, ${capacities(chain).join(", ")}> = Sampler::new(CHAIN, ${seed})?;`,
    ...setters(chain).map((call) => `    sampler.${call}?;`),
    "    sampler.accept_all(prompt)?;",
    "    sampler.end_prompt();",
    ...(rules ? constrain(rules) : []),
    hasStops && "    let (mut stops, mut text) = (StopMatcher::new(STOPS, &[])?, Vec::new());",
    "    let mut tokens = prompt.to_vec();",
    "    for _ in 0..length {",
    "        let logits = model(&tokens);",
    !!negative && "        let second = model(&[NEGATIVE, &tokens[prompt.len()..]].concat());",
    !!negative && "        let second = SecondRow::new(&second[..]);",
    lent(plan)
      ? `        let token = sampler.sample_with(Request::new(&logits[..])${lent(plan)})?;`
      : "        let token = sampler.sample(&logits[..])?;",
    "        if END.contains(&token) {",
    "            break;",
    "        }",
    `        sampler.accept(token${rules ? ", true" : ""})?;`,
    "        tokens.push(token);",
    ...(hasStops ? WATCH_STOPS : []),
    "    }",
    hasStops
      ? "    Ok(String::from_utf8_lossy(&text).into())"
      : "    Ok(tokens.split_off(prompt.len()))",
    "}",
  );
}

function main(plan: Plan): string {
  const hasVocabulary = needsVocabulary(plan);
  const { size } = plan.model.vocabulary;
  const vocabulary = [
    "    let bytes: Vec<u8> = (0..=255).collect();",
    `    let mut table = vec![0; Vocabulary::table_size(${size}, ${size})];`,
    "    let byte = |id: u32| &bytes[id as usize % 256..][..usize::from(!END.contains(&id))];",
    `    let vocabulary = Vocabulary::build(${size}, byte, END, &mut table)?;`,
  ];
  return lines(
    "fn main() -> Result<()> {",
    `    // A stand-in, so that this runs. Put your model ${hasVocabulary ? "and its vocabulary " : ""}here.`,
    "    let model = |tokens: &[u32]| {",
    `        (0..${size}).map(|id| ((id * 31 + tokens.len() * 17) % 101) as f32 / 10.0).collect()`,
    "    };",
    ...(hasVocabulary ? vocabulary : []),
    "",
    !!plan.rules?.limit && `    // ${LONGER}`,
    `    println!("{:?}", generate(PROMPT, ${standInLength(plan)}, model${hasVocabulary ? ", vocabulary" : ""})?);`,
    "    Ok(())",
    "}",
  );
}

export function toRust(plan: Plan): string {
  const breakers = lines(`const BREAKERS: &[&[u32]] = &${list(plan.breakers.map(slice), "    ")};`);
  const parts = [constants(plan), generate(plan), main(plan), plan.breakers.length && breakers];
  return parts.filter(Boolean).join("\n");
}
