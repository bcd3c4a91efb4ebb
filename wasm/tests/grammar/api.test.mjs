import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Grammar, GrammarError, JSON_GRAMMAR, Stops, Vocabulary } from "../../pkg/grammar.js";
import { createSampler, presets, SamplerError } from "../../pkg/index.js";
import { readRows } from "../rows.mjs";
import { allowedIds, dataFile, readJson, readJsonLines, readVocabulary } from "./data.mjs";

const EURO = [Uint8Array.of(0xe2, 0x82), Uint8Array.of(0xac)];
const TOKENS = ["", "y", "es", "no", "Hi.\nUs", "er: so", "(", ...EURO, "\uFEFF"];
const small = () => Vocabulary.fromTokens(TOKENS, { eos_token_id: 0 });
const YES_OR_NO = 'root ::= "yes" | "no"';
const vocabulary = await small();

test("seeded tokens are native Rust's, by the whole mask and lazily", async () => {
  const gpt2 = await readVocabulary(dataFile("gpt2-vocab.json"));
  const rows = readRows(fileURLToPath(dataFile("../logits/gpt2.npy")));
  const settings = { llama_cpp: { chain: presets.llama_cpp }, hot: { temperature: 1.5 } };
  const ways = [
    (grammar) => ({ allow: grammar.mask() }),
    (grammar) => ({ mask: (token) => grammar.allows(token) }),
  ];
  const runs = readJsonLines(dataFile("seeded.jsonl"));
  assert.equal(runs.length, 8);
  for (const { grammar: text, chain, seed, tokens } of runs) {
    for (const way of chain === "hot" ? ways.slice(0, 1) : ways) {
      const sampler = await createSampler({ ...settings[chain], seed });
      const grammar = new Grammar(text ?? JSON_GRAMMAR, gpt2);
      tokens.forEach((token, step) => {
        assert.equal(sampler.sample(rows[step % rows.length], way(grammar)), token);
        sampler.accept(token);
        grammar.accept(token);
      });
    }
  }
});

test("a grammar moves, is cloned and reset, and a forbidden token changes nothing", () => {
  const grammar = new Grammar(YES_OR_NO, vocabulary);
  assert.deepEqual(allowedIds(grammar.mask()), [1, 3]);
  assert.equal(grammar.accept(1n), false);
  assert.throws(() => grammar.accept(3), { code: "forbidden_token", option: "token" });
  const twin = grammar.clone();
  grammar.accept(2);
  assert.deepEqual([grammar.isComplete, twin.isComplete], [true, false]);
  assert.equal(grammar.accept(0), true);
  grammar.reset();
  assert.deepEqual([allowedIds(grammar.mask()), allowedIds(twin.mask())], [[1, 3], [2]]);
});

test("padded logits are never chosen", async () => {
  const logits = Float32Array.from({ length: 100 }, (_, token) => token);
  const allow = new Grammar(YES_OR_NO, vocabulary).mask(logits.length);
  assert.equal((await createSampler({ temperature: 0 })).sample(logits, { allow }), 3);
});

test("a fault has its line, column, offset and reason", () => {
  const text = '\uFEFF# a comment\r\nroot ::= "😀" missing';
  const reason = "this rule is not defined; define it or correct its name";
  const compile = () => new Grammar(text, vocabulary);
  assert.throws(compile, GrammarError);
  assert.throws(compile, SamplerError);
  assert.throws(compile, {
    code: "invalid_grammar",
    message: `grammar: line 2, column 14: ${reason}`,
    reason,
    line: 2,
    column: 14,
    offset: text.indexOf("missing"),
  });
  assert.throws(() => new Grammar('root ::= root "a"', vocabulary), /left-recursive/);
  assert.throws(() => new Grammar(YES_OR_NO, vocabulary, { root: "pet" }), /root rule is missing/);
  assert.throws(() => new Grammar(YES_OR_NO.padEnd(2 ** 27), vocabulary), /over 1 MiB/);
});

test("shared prefixes nest deep, and a list may have thousands of words", async () => {
  const letters = await Vocabulary.fromTokens(["", ..."()+0123456789 "], { eos_token_id: 0 });
  const write = (grammar, text) => {
    for (const letter of text) grammar.accept(letters.encode(letter)[0]);
    const twin = grammar.clone();
    twin.reset();
    twin.restore(grammar.save());
    assert.deepEqual(twin.mask(), grammar.mask());
    return grammar;
  };
  const sums = new Grammar(readFileSync(dataFile("sums.gbnf"), "utf8"), letters);
  assert.equal(write(sums, `${"(1+".repeat(50)}2`).isComplete, false);
  assert.equal(write(sums, ")".repeat(50)).isComplete, true);

  const words = Array.from({ length: 10_000 }, (_, n) => `"${String(n * 7).padStart(9, "0")}"`);
  const list = new Grammar(`root ::= w (" " w)*\nw ::= ${words.join(" | ")}`, letters);
  const digits = allowedIds(write(list, "000000007 00000007").mask()).map((id) => id - 4);
  assert.deepEqual(digits, [0, 7]);
});

test("running out of storage is an error, and the grammar lives on", () => {
  const grammar = new Grammar('root ::= "(" root "y" | "no"', vocabulary);
  const nest = () => Array.from({ length: 20_000 }, () => grammar.accept(6));
  assert.throws(nest, { code: "storage_full", message: /nests too deeply/ });
  grammar.reset();
  assert.deepEqual(allowedIds(grammar.mask()), [3, 6]);
});

test("stops hold back what may still match, and half characters", () => {
  const stops = new Stops(vocabulary, { strings: ["never", "\nUser:"], sequences: [[1, 2]] });
  const push = (own, ...tokens) => tokens.map((token) => own.push(token));
  assert.deepEqual(push(stops, 9, 7, 8, 4), ["\uFEFF", "", "€", "Hi."]);
  const twin = stops.clone();
  assert.deepEqual(push(stops, 5, 3), ["", ""]);
  assert.deepEqual([stops.matched, stops.flush()], [{ list: "strings", index: 1 }, ""]);
  assert.deepEqual([twin.matched, twin.flush()], [undefined, "\nUs"]);
  stops.reset();
  assert.deepEqual(push(stops, 1, 3, 1, 2), ["", "yno", "", ""]);
  assert.deepEqual(stops.matched, { list: "sequences", index: 0 });
  assert.deepEqual([stops.cut("a\nUser: b"), stops.cut("a\nUs")], ["a", "a\nUs"]);
  assert.throws(() => new Stops(vocabulary, { strings: ["x".repeat(257)] }), /256 bytes/);
});

test("a vocabulary comes from a parsed tokenizer.json", async () => {
  const file = readJson(dataFile("sentencepiece.tokenizer.json"));
  const pieces = await Vocabulary.fromTokenizer(file);
  const bytes = Array.from({ length: pieces.size }, (_, id) => Buffer.from(pieces.bytes(id)));
  assert.equal(bytes.map((it) => it.toString("latin1")).join("|"), "||\n|\xE2| the|  |\xC3\xA9");
  assert.deepEqual([pieces.isEnd(0), pieces.isEnd(1)], [false, true]);
  const silent = await Vocabulary.fromTokenizer(
    { ...file, eos_token_id: null },
    { eos_token_id: [] },
  );
  assert.ok(silent.isEnd(1));
  const unnamed = { ...file, added_tokens: [] };
  await assert.rejects(Vocabulary.fromTokenizer(unnamed), { option: "eos_token_id" });
  assert.ok((await Vocabulary.fromTokenizer(unnamed, { eos_token_id: [0, 2] })).isEnd(2));
  const version3 = { model: { config: file.model }, decoder: { config: file.decoder } };
  const wrapped = await Vocabulary.fromTokenizer({ ...version3, eos_token_id: 4 });
  assert.deepEqual([wrapped.bytes(4), wrapped.isEnd(4)], [pieces.bytes(4), true]);
  const wordPiece = { model: { vocab: { a: 0 } }, decoder: { type: "WordPiece" } };
  await assert.rejects(Vocabulary.fromTokenizer(wordPiece, { eos_token_id: 0 }), /SentencePiece/);
});

test("bias keys and breakers are found from text", () => {
  assert.deepEqual(vocabulary.encode("no"), [3]);
  assert.throws(() => vocabulary.encode("?"), /no token spells byte 0/);
  assert.deepEqual(vocabulary.breakers(["\n", ":"]), [[4], [5]]);
});

test("wrong arguments are named", async () => {
  const grammar = new Grammar(YES_OR_NO, vocabulary);
  const calls = {
    grammar: () => new Grammar(undefined, vocabulary),
    vocabulary: () => new Grammar(YES_OR_NO, small()),
    start: () => new Grammar(YES_OR_NO, vocabulary, { start: "root" }),
    token: () => grammar.accept(1.5),
    strings: () => new Stops(vocabulary, { strings: "stop" }),
    sequences: () => new Stops(vocabulary, { sequences: [1, 2] }),
    tokenizer: () => Vocabulary.fromTokenizer("gpt2"),
    "tokens[1]": () => Vocabulary.fromTokens(["a", 7], { eos_token_id: [] }),
  };
  for (const [option, call] of Object.entries(calls)) {
    await assert.rejects(async () => call(), { name: "SamplerError", option });
  }
});

test("objects are disposed of in any order", async () => {
  const own = await small();
  const [grammar, stops] = [new Grammar(YES_OR_NO, own), new Stops(own, { strings: ["es"] })];
  const twins = [grammar.clone(), stops.clone()];
  for (const object of [own, grammar, stops, own]) object.dispose();
  assert.throws(() => grammar.mask(), { code: "disposed" });
  // This would be written over whatever was freed too soon.
  const other = await Vocabulary.fromTokens(TOKENS.toReversed(), { eos_token_id: [] });
  new Grammar('root ::= "no" | "yes" "("', other);
  assert.deepEqual(allowedIds(twins[0].mask()), [1, 3]);
  assert.deepEqual([twins[1].push(1), twins[1].push(2)], ["y", ""]);
});

test("a position that native Rust saved is restored, and saved alike", async () => {
  const text = 'root ::= "(" item{1,3} ")"\nitem ::= [a-zé]+ | root | <[1]> | !<[2]> "!"\n';
  const tokens = ["", "", "(", ")", "ab", "abc", " a", "1", " 1", "A", " A", "é"];
  const frozen = await Vocabulary.fromTokens([...tokens, Uint8Array.of(0xc3), "\0"], {
    eos_token_id: 0,
  });
  const position = new Uint8Array(readFileSync(dataFile("position.v1.bin")));
  const [walked, restored] = [new Grammar(text, frozen), new Grammar(text, frozen)];
  for (const token of [2, 2, 12]) walked.accept(token);
  assert.deepEqual(walked.save(), position);

  const start = restored.save();
  assert.throws(() => restored.restore(position.subarray(0, -1)), { code: "invalid_state" });
  assert.throws(() => new Grammar(YES_OR_NO, vocabulary).restore(position), /the grammar/);
  assert.deepEqual(restored.save(), start);
  assert.equal(restored.restore(Uint8Array.of(...position, 0xff)), position.length);
  assert.deepEqual(restored.save(), position);
});

test("a limit closes the text in time, is saved, and is refused if too small", () => {
  const text = 'root ::= "y"+ "no"';
  const grammar = new Grammar(text, vocabulary);
  assert.throws(() => grammar.setLimit(2), { code: "limit_too_small", option: "limit" });
  assert.equal(grammar.tokensLeft, undefined);
  grammar.setLimit(4);
  grammar.accept(1);
  assert.deepEqual(allowedIds(grammar.mask()), [1, 3]);
  grammar.accept(1);
  const restored = new Grammar(text, vocabulary);
  restored.restore(grammar.save());
  for (const each of [grammar, grammar.clone(), restored]) {
    assert.deepEqual([each.tokensLeft, allowedIds(each.mask())], [2, [3]]);
  }
  restored.reset();
  grammar.setLimit(undefined);
  assert.deepEqual([restored.tokensLeft, allowedIds(grammar.mask())], [4, [1, 3]]);
});

test("forced bytes and tokens are told, and move nothing", () => {
  const grammar = new Grammar('root ::= "noyes" ("(" | "y")', vocabulary);
  assert.equal(Buffer.from(grammar.forcedBytes()).toString(), "noyes");
  assert.deepEqual(grammar.forcedTokens(), [3, 1, 2]);
  grammar.forcedTokens().forEach((token) => grammar.accept(token));
  assert.deepEqual([grammar.forcedBytes().length, grammar.forcedTokens()], [0, []]);
});

test("text is free until a trigger and after its grammar, also once restored", () => {
  const make = (triggers) => new Grammar('root ::= "no"', vocabulary, { triggers });
  for (const [triggers, tokens] of [
    [["yes"], [4, 1, 2]],
    [["never", 6], [6]],
  ]) {
    const [grammar, restored] = [make(triggers), make(triggers)];
    tokens.forEach((token) => (assert.ok(grammar.isComplete), grammar.accept(token)));
    restored.restore(grammar.save());
    assert.deepEqual(allowedIds(restored.mask()), [3]);
    restored.accept(3);
    assert.ok(restored.allows(4) && restored.allows(0));
  }
  for (const triggers of [[""], [0], "("])
    assert.throws(() => make(triggers), { option: "triggers" });
});
