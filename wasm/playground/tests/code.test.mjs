// The copied code must run as it is, and on the tiny model must write what the page wrote.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFile, mkdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { mock, test } from "node:test";
import { pathToFileURL } from "node:url";
import instantiate, * as tiny from "../../generated/tiny-model.js";
import "../../pkg/full.js";
import { Vocabulary } from "../../pkg/grammar.js";
import { BEYOND_FLAGS, CASES, WITH_LISTS } from "./cases.mjs";
import { copy, linkTo, pageTest, setting, text, visit } from "./page.mjs";

const ALL = [...[...CASES, ...WITH_LISTS].map(({ settings }) => settings), ...BEYOND_FLAGS];
const root = join(import.meta.dirname, "../../..");

const folder = join(setting("SCRATCH"), "copied");
const [texts, rust] = [[], []];

pageTest("each case is copied in both languages", async (page) => {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  for (const [n, settings] of ALL.entries()) {
    await visit(page, linkTo(settings));
    texts.push(await text(page));
    // Pressed in the page: a hundred pointer clicks would take most of this file's time.
    const codes = await page.evaluate(() =>
      ["rust", "javascript"].map((form) => {
        document.getElementById(`copy-${form}`).click();
        return document.getElementById("code").textContent;
      }),
    );
    rust.push(codes[0]);
    await writeFile(join(folder, `case${n}.rs`), codes[0]);
    await writeFile(join(folder, `case${n}.mjs`), codes[1]);
  }
  assert.equal(await copy(page, "Copy as Rust"), rust.at(-1));
});

test("the copied JavaScript runs", async () => {
  await mkdir(join(folder, "node_modules"));
  await symlink(join(root, "wasm/pkg"), join(folder, "node_modules/picosampler"));

  await instantiate({ module_or_path: await readFile(join(setting("SITE"), "tiny-model.wasm")) });
  const bytes = Array.from({ length: 1024 }, (_, token) => tiny.token_bytes(token));
  const vocabulary = await Vocabulary.fromTokens(bytes, { eos_token_id: 0 });
  const reader = new tiny.Reader();
  // As a user would run it: alone, so that no other case has loaded the later stages.
  for (const n of [0, CASES.length]) execFileSync(process.execPath, [join(folder, `case${n}.mjs`)]);

  const log = mock.method(console, "log", () => {});
  for (const [n, { source }] of ALL.entries()) {
    const { generate, PROMPT, LENGTH } = await import(pathToFileURL(join(folder, `case${n}.mjs`)));
    assert.equal(log.mock.callCount(), n + 1, "it prints what its stand-in wrote");
    if (source) continue;
    const made = await generate(PROMPT, LENGTH, (tokens) => reader.logits(tokens), vocabulary);
    const spelt = made.map ? Buffer.concat(made.map((token) => bytes[token])).toString() : made;
    assert.equal(spelt, texts[n], `case ${n}`);
  }
  log.mock.restore();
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
picosampler-schema = { path = ${JSON.stringify(join(root, "crates/schema"))}, default-features = false }
tiny-model = { path = ${JSON.stringify(join(root, "embedded-examples/tiny-model"))} }

[profile.dev]
debug = false

[workspace]
`;

/** Each case's own `main` prints a line, and then its `generate` is given the tiny model. */
const module = (code, n) => `
mod case${n} {
    include!("case${n}.rs");
    pub fn run(_vocabulary: picosampler::vocabulary::Vocabulary) {
        main().unwrap();
        if ${!ALL[n].source} {
            let made = generate(PROMPT, LENGTH, super::model(), ${code.includes("vocabulary:") ? "_vocabulary" : ""});
            println!("text {:?}", super::Spelt::bytes(made.unwrap()));
        }
    }
}`;

const program = (codes) => `
#![deny(warnings)]
${codes.map(module).join("\n")}
use picosampler::vocabulary::Vocabulary;
use tiny_model::{END, LOGIT_SCALE, Model, VOCABULARY, token_bytes};

trait Spelt { fn bytes(self) -> Vec<u8>; }
impl Spelt for String { fn bytes(self) -> Vec<u8> { self.into() } }
impl Spelt for Vec<u32> {
    fn bytes(self) -> Vec<u8> { self.into_iter().flat_map(token_bytes).copied().collect() }
}

fn model() -> impl FnMut(&[u32]) -> Vec<f32> {
    let (mut model, mut read) = (Model::new(), Vec::new());
    move |tokens| {
        if !tokens.starts_with(&read) {
            (model, read) = (Model::new(), Vec::new());
        }
        tokens[read.len()..].iter().for_each(|&token| model.push(token));
        read = tokens.to_vec();
        let mut row = [0; VOCABULARY];
        model.logits(0, &mut row);
        row.iter().map(|&step| step as f32 * LOGIT_SCALE).collect()
    }
}

fn main() {
    let mut table = vec![0; 1 << 20];
    let vocabulary = Vocabulary::build(VOCABULARY as u32, token_bytes, &[END], &mut table).unwrap();
    ${codes.map((_, n) => `case${n}::run(vocabulary);`).join("\n")}
}
`;

test("the copied Rust compiles without a warning, and runs", async () => {
  await writeFile(join(folder, "main.rs"), program(rust));
  await writeFile(join(folder, "Cargo.toml"), MANIFEST);
  await copyFile(join(root, "Cargo.lock"), join(folder, "Cargo.lock"));
  const output = execFileSync("cargo", ["run", "--quiet"], { cwd: folder, encoding: "utf8" });
  const lines = output.trim().split("\n");
  const written = lines.filter((line) => line.startsWith("text "));
  assert.equal(lines.length - written.length, ALL.length);
  assert.deepEqual(
    written.map((line) => Buffer.from(JSON.parse(line.slice(5))).toString()),
    texts.filter((_, n) => !ALL[n].source),
  );
});
