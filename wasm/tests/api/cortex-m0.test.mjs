import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Sampler } from "../../pkg/index.js";
import { readRows } from "../rows.mjs";
import { repositoryFile, text } from "./support.mjs";

const read = (name) => readFileSync(repositoryFile(`tests/data/saved/${name}`), "utf8");

test("a state saved on the emulated Cortex-M0 goes on with the same tokens", () => {
  const { rows, tokens } = JSON.parse(read("m0.json"));
  const saved = Buffer.from(read("m0.hex").trim(), "hex");
  const logits = readRows(repositoryFile("tests/data/logits/gpt2.npy"));

  const sampler = new Sampler();
  // The board then notes that it had no grammar.
  assert.equal(String(saved.subarray(sampler.restore(saved))), "psG-");
  assert.deepEqual(sampler.save(), new Uint8Array(saved.subarray(0, -4)));
  const sampled = rows.flatMap((row) => text(sampler, 1, logits[row]));
  assert.deepEqual(sampled, tokens);
});
