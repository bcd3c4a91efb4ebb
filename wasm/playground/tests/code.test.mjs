// The copied code is compiled and run on the tiny model, and must write what the page wrote.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFile, mkdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import instantiate, * as tiny from "../../generated/tiny-model.js";
import { Vocabulary } from "../../pkg/grammar.js";
import { BEYOND_FLAGS, CASES, EACH_STAGE } from "./cases.mjs";
import { copy, linkTo, pageTest, setting, text, visit } from "./page.mjs";

const ALL = [...CASES.map(({ settings }) => settings), ...BEYOND_FLAGS, ...EACH_STAGE];
const root = join(import.meta.dirname, "../../..");

/** Writes each case's code to a fresh folder as `caseN.EXTENSION`. Returns the page's texts. */
async function copyAll(page, button, folder, extension) {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const texts = [];
  for (const [n, settings] of ALL.entries()) {
    await visit(page, linkTo(settings));
    texts.push(await text(page));
    await writeFile(join(folder, `case${n}.${extension}`), await copy(page, button));
  }
  return texts;
}

pageTest("the copied JavaScript runs", async (page) => {
  const folder = join(setting("SCRATCH"), "javascript");
  const texts = await copyAll(page, "Copy as JavaScript", folder, "mjs");
  await mkdir(join(folder, "node_modules"));
  await symlink(join(root, "wasm/pkg"), join(folder, "node_modules/picosampler"));

  await instantiate({ module_or_path: await readFile(join(setting("SITE"), "tiny-model.wasm")) });
  const bytes = Array.from({ length: 1024 }, (_, token) => tiny.token_bytes(token));
  const vocabulary = await Vocabulary.fromTokens(bytes, { eos_token_id: 0 });
  const reader = new tiny.Reader();
  for (const [n, { prompt, length }] of ALL.entries()) {
    const { generate } = await import(pathToFileURL(join(folder, `case${n}.mjs`)));
    const model = (tokens) => reader.logits(tokens);
    const tokens = await generate([...tiny.encode(prompt)], length, model, vocabulary);
    assert.equal(Buffer.concat(tokens.map((token) => bytes[token])).toString(), texts[n]);
  }
});

const MANIFEST = `
[package]
name = "copied"
edition = "2024"

[[bin]]
name = "copied"
path = "main.rs"

[dependencies]
picosampler = { path = ${JSON.stringify(root)} }
tiny-model = { path = ${JSON.stringify(join(root, "embedded-examples/tiny-model"))} }

[profile.dev]
debug = false

[workspace]
`;

const program = (calls) => `
#![deny(warnings)]
${calls.map((_, n) => `mod case${n};`).join("\n")}
use picosampler::vocabulary::Vocabulary;
use tiny_model::{END, LOGIT_SCALE, Model, VOCABULARY, encode, token_bytes};

fn model() -> impl FnMut(&[u32]) -> Vec<f32> {
    let (mut model, mut read) = (Model::new(), 0);
    move |tokens| {
        tokens[read..].iter().for_each(|&token| model.push(token));
        read = tokens.len();
        let mut row = [0; VOCABULARY];
        model.logits(0, &mut row);
        row.iter().map(|&step| step as f32 * LOGIT_SCALE).collect()
    }
}

fn main() {
    let mut table = vec![0; 1 << 20];
    let vocabulary = Vocabulary::build(VOCABULARY as u32, token_bytes, &[END], &mut table).unwrap();
    let prompt = |bytes: &[u8]| encode(bytes).collect::<Vec<_>>();
    for tokens in [${calls.join(", ")}] {
        println!("{:?}", tokens.unwrap().into_iter().flat_map(token_bytes).collect::<Vec<_>>());
    }
}
`;

pageTest("the copied Rust compiles without a warning, and runs", async (page) => {
  const folder = join(setting("SCRATCH"), "rust");
  const texts = await copyAll(page, "Copy as Rust", folder, "rs");
  const calls = ALL.map(({ prompt, length, grammar }, n) => {
    const last = grammar ? "vocabulary" : "";
    return `case${n}::generate(&prompt(&[${[...Buffer.from(prompt)]}]), ${length}, model(), ${last})`;
  });
  await writeFile(join(folder, "main.rs"), program(calls));
  await writeFile(join(folder, "Cargo.toml"), MANIFEST);
  await copyFile(join(root, "Cargo.lock"), join(folder, "Cargo.lock"));
  const output = execFileSync("cargo", ["run", "--quiet"], { cwd: folder, encoding: "utf8" });
  const written = output.trim().split("\n");
  assert.deepEqual(
    written.map((line) => Buffer.from(JSON.parse(line)).toString()),
    texts,
  );
});
