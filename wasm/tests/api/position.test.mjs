// The stages that go by position, sequence and text, and custom stages that keep state.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Sampler } from "../../pkg/full.js";
import { assertNear, assertRefused, repositoryFile, survivors, text, WIDE } from "./support.mjs";

const lines = (path) => readFileSync(repositoryFile(path), "utf8").trim().split("\n");
const WANTS_TO_END = Float32Array.of(9, 1, 0, 0);

function prompted(options, prompt = []) {
  const sampler = new Sampler({ do_sample: false, ...options });
  sampler.accept(prompt);
  sampler.endPrompt();
  return sampler;
}

test("transformers' settings, as options, leave the logits that its processors leave", () => {
  const cases = lines("tests/core/processors.jsonl").map((line) => JSON.parse(line));
  const plain = cases.filter(({ settings }) => !settings.no_timestamps_token_id);
  assert.equal(plain.length, 100);
  for (const { settings, prompt, input, steps } of plain) {
    const { exponential_decay_length_penalty: [start, factor] = [0, 1], ...named } = settings;
    const ramp = { length_ramp_start: start, length_ramp_factor: factor };
    const encoder = { encoder_repetition_penalty: 1, encoder_input_ids: input };
    const sampler = prompted({ max_new_tokens: 6, ...ramp, ...encoder, ...named }, prompt);
    for (const [logits, second, due, token] of steps) {
      const second_row = second.length ? Float32Array.from(second) : undefined;
      const { top } = sampler.inspect(Float32Array.from(logits), { top: 9, second_row });
      // Of several forced tokens, a greedy step shows the first.
      const isForced = sampler.tokensLeft === 1 && "forced_eos_token_id" in settings;
      assert.equal(top.length, isForced ? 1 : due.filter((logit) => logit !== null).length);
      for (const { token, logit } of top) {
        assertNear(logit, due[token] ?? NaN, 5e-5 * Math.max(1, Math.abs(logit)));
      }
      sampler.accept(token);
    }
  }
});

test("new tokens are counted from the mark, and not before it is made", () => {
  const options = { min_length: 99, min_new_tokens: 2, eos_token_id: 0, max_new_tokens: 5 };
  const sampler = prompted(options, [2, 2, 2]);
  assert.deepEqual(text(sampler, 3, WANTS_TO_END), [1, 1, 0]);
  assert.deepEqual([sampler.newTokens, sampler.tokensLeft], [3, 2]);
  sampler.reset();
  assert.deepEqual([sampler.newTokens, new Sampler().tokensLeft], [undefined, undefined]);
  assertRefused(() => sampler.sample(WANTS_TO_END), "invalid_request", "min_new_tokens");
});

test("a list that is wrong, missing or at odds with another is refused by its name", () => {
  const ends = (stage, end_tokens) => ({ stage, n: 1, end_tokens });
  const chain = [ends("min_length", [1]), ends("min_new_tokens", [2]), { stage: "dist" }];
  for (const [options, option] of [
    [{ min_new_tokens: 3 }, "min_new_tokens"],
    [{ forced_eos_token_id: 2 }, "forced_eos_token_id"],
    [{ forced_bos_token_id: "2" }, "forced_bos_token_id"],
    [{ forced_decoder_ids: [[1, 2, 3]] }, "forced_decoder_ids"],
    [{ sequence_bias: [[1, 2]] }, "sequence_bias"],
    [{ banned_strings: "no" }, "banned_strings"],
    [{ bad_words_ids: [Array(20000).fill(1)] }, "bad_words_ids"],
    [{ chain }, "chain[1].end_tokens"],
  ]) {
    assertRefused(() => new Sampler(options), "invalid_config", option);
  }
});

test("a new chain starts without the old one's lists", () => {
  const sampler = prompted({ bad_words_ids: [[0]] });
  assert.equal(sampler.sample(WANTS_TO_END), 1);
  sampler.configure({ chain: [{ stage: "banned_sequences" }, { stage: "greedy" }] });
  assert.equal(sampler.sample(WANTS_TO_END), 0);
});

test("a phrase is banned across tokens, by an array of texts or a table of bytes", () => {
  const texts = ["caf", Uint8Array.of(0xc3), Uint8Array.of(0xa9), "é", "e", ""];
  const table = { size: 6, bytes: (token) => new Uint8Array(Buffer.from(texts[token])) };
  const row = new Float32Array(7);
  for (const given of [texts, table]) {
    const sampler = prompted({ banned_strings: ["café"] }, [0]);
    assert.deepEqual(survivors(sampler, { texts: given }, row), [0, 1, 2, 4, 5, 6]);
    sampler.accept([1, 5]);
    assert.deepEqual(survivors(sampler, { texts: given }, row), [0, 1, 3, 4, 5, 6]);
    assertRefused(() => sampler.sample(row), "invalid_request", "banned_phrases");
    assertRefused(() => sampler.sample(row, { texts: [1] }), "invalid_request", "texts");
  }
});

test("reasoning ends at its budget, or when the caller says", () => {
  const tags = { reasoning_start: 2, reasoning_ends: [[3]], reasoning_message: [1] };
  const sampler = prompted({ reasoning_budget: 2, ...tags }, [2]);
  const twin = sampler.clone();
  assert.deepEqual(text(sampler, 5, WANTS_TO_END), [0, 0, 1, 3, 0]);
  assert.deepEqual([sampler.endReasoning(), twin.endReasoning()], [false, true]);
  assert.deepEqual(text(twin, 3, WANTS_TO_END), [1, 3, 0]);
  const unlimited = prompted({ reasoning_budget: -1, ...tags }, [2]);
  assert.deepEqual(text(unlimited, 3, WANTS_TO_END), [0, 0, 0]);
});

test("native states of version 2 go on here", () => {
  const row = Float32Array.from({ length: 50 }, (_, token) => ((token * 37) % 23) / 8);
  for (const line of lines("tests/data/saved/sampler.v2.txt")) {
    const [hex, ...tokens] = line.split(" ");
    const sampler = new Sampler();
    sampler.restore(Buffer.from(hex, "hex"));
    // What JavaScript has read of the lists gives the same ones again.
    sampler.configure({ chain: sampler.chain });
    assert.deepEqual(text(sampler, tokens.length, row), tokens.map(Number));
  }
});

test("a custom stage is told of what is committed, and a hook that throws undoes the call", () => {
  let seen = [];
  const stage = {
    stage: "custom",
    decide: (candidates) => (seen.push(candidates.newTokens()), "pass"),
    accept: (token, isNew) => (token === 9 ? assert.fail("nine") : seen.push([token, isNew])),
    reset: () => (seen = []),
  };
  const sampler = prompted({ chain: [stage, { stage: "greedy" }] }, [1]);
  sampler.catchUp([1, 2]);
  sampler.sample(WIDE);
  assert.equal(seen.join(" "), "1,false 2,true 1");
  sampler.catchUp([1, 3]);
  assertRefused(() => sampler.accept(9), "stage_failed", "custom");
  assert.deepEqual([seen.join(" "), sampler.history], ["1,false 3,true", [1, 3]]);
  sampler.reset();
  assert.deepEqual(seen, []);
});

test("a lazy verdict asks about few tokens", () => {
  const row = Float32Array.from({ length: 50000 }, (_, token) => -((token * 7919) % 50000));
  for (const [verdict, add, due, most] of [
    [{ adjust: [777] }, 1e6, 777, 4],
    ["lower", -1e6, row.indexOf(-1), 2500],
  ]) {
    let calls = 0;
    const adjust = (token, logit) => (calls++, token % 777 ? logit : logit + add);
    const chain = [{ stage: "custom", decide: () => verdict, adjust }, { stage: "greedy" }];
    assert.equal(new Sampler({ chain }).sample(row), due);
    assert.ok(calls <= most, `${calls} calls`);
  }
});
