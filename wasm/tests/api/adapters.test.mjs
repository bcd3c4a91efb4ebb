// The adapters on their own. tests/installed runs them with a real model and the hosts' types.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Tensor } from "onnxruntime-web";
import { lastRow } from "../../pkg/onnxruntime.js";
import { logitsProcessor, withSampler } from "../../pkg/transformers.js";
import { logitProcessor } from "../../pkg/web-llm.js";
import { assertNear, assertRefused, seeded, text, tokensOf, WIDE } from "./support.mjs";

const PENALTY = { repetition_penalty: 3 };

function forcedToken(row) {
  assert.equal(row.filter((logit) => logit !== -Infinity).length, 1);
  return row.indexOf(0);
}

test("transformers.js: rows that the host has masked stay masked", () => {
  const data = WIDE.map((logit, token) => (token === 17 ? logit : -Infinity));
  logitsProcessor(seeded())([[1n]], { data, dims: [1, data.length] });
  assert.equal(forcedToken(data), 17);
});

test("transformers.js: a host that passes new arrays of ids continues its generation", () => {
  const [processor, ids] = [logitsProcessor(seeded(PENALTY)), []];
  while (ids.length < 12) {
    const { data } = processor([ids.map(BigInt)], { data: WIDE.slice(), dims: [1, WIDE.length] });
    ids.push(forcedToken(data));
  }
  assert.deepEqual(ids, text(seeded(PENALTY)));
});

test("web-llm: each token is forced and remembered, and a reset starts again", () => {
  const processor = logitProcessor(seeded(PENALTY));
  const step = () => {
    const token = forcedToken(processor.processLogits(WIDE.slice()));
    processor.processSampledToken(token);
    return token;
  };
  for (let round = 0; round < 2; round++) {
    assert.deepEqual(Array.from({ length: 12 }, step), text(seeded(PENALTY)));
    processor.resetState();
  }
});

test("web-llm: a token that its grammar has masked is never chosen", () => {
  const processor = logitProcessor(seeded({ adaptive_target: 0 }));
  const masked = WIDE.map((logit, token) => (token < 3 ? logit : -3.4028234663852886e38));
  for (let draw = 0; draw < 200; draw++) {
    assert.ok(forcedToken(processor.processLogits(masked.slice())) < 3);
  }
});

/** A request's choices, with the calls that web-llm makes of a processor for a new chat. */
function complete(processor, request) {
  const { n = 1 } = processor.prepare(request);
  return Array.from({ length: n }, () => {
    processor.resetState();
    return Array.from({ length: 12 }, () => {
      const token = forcedToken(processor.processLogits(WIDE.slice()));
      processor.processSampledToken(token);
      return token;
    });
  });
}

test("web-llm: a prepared request's seed, choices and settings take effect, for it alone", () => {
  const processor = logitProcessor(seeded());
  const bySeed = [3, 4, 5].map((seed) => text(seeded({ seed })));
  assert.deepEqual(complete(processor, { seed: 3, n: 3, top_p: null }), bySeed);
  const settings = { temperature: 0.5, frequency_penalty: 2 };
  assert.deepEqual(complete(processor, settings), [text(seeded(settings))]);
  assert.deepEqual(complete(processor, { logit_bias: { 9: 100 } }), [Array(12).fill(9)]);
  assertRefused(() => processor.prepare({ top_p: 2 }), "invalid_config", "top_p");
  assert.deepEqual(complete(processor, {}), [text(seeded())]);
});

test("web-llm: log-probabilities are the model's, for each choice", () => {
  const processor = logitProcessor(seeded({ top_k: 2 }));
  const request = { n: 2, logprobs: true, top_logprobs: 3 };
  assert.deepEqual(processor.prepare(request), { n: 2 });
  const choices = complete(processor, request);
  assert.deepEqual(processor.logprobs.map(tokensOf), choices);
  const { token, logprob, top } = processor.logprobs[1][0];
  const total = WIDE.reduce((sum, logit) => sum + Math.exp(logit), 0);
  assertNear(logprob, WIDE[token] - Math.log(total));
  assert.equal(top.length, 3);
});

test("onnxruntime: the last row of each sequence, without a copy", () => {
  const data = Float32Array.from(Array(12).keys());
  const row = (dims, sequence) => [...lastRow(new Tensor("float32", data, dims), sequence)];
  assert.deepEqual(row([2, 3, 2]), [4, 5]);
  assert.deepEqual(row([2, 3, 2], 1), [10, 11]);
  assert.deepEqual(row([4, 3], 2), [6, 7, 8]);
  assert.deepEqual(row([12]), [...data]);
  assert.equal(lastRow(new Tensor("float32", data, [1, 6, 2])).buffer, data.buffer);
  const halves = new Tensor("float16", Uint16Array.of(0x7000, 0, 0xf000, 0x3c00), [1, 2, 2]);
  assert.equal(seeded().sample(lastRow(halves)), 1);
});

test("bad arguments are refused", () => {
  const [pending, output] = [Promise.resolve(), new Tensor("float32", WIDE, [1, 3, 100])];
  const logits = () => ({ data: WIDE.slice(), dims: [1, WIDE.length] });
  for (const [call, option] of [
    [() => withSampler(pending), "sampler"],
    [() => logitProcessor(pending), "sampler"],
    [() => withSampler(seeded(), { padTokenId: 1 }), "padTokenId"],
    [() => withSampler(seeded(), { pad_token_id: -1 }), "pad_token_id"],
    [() => logitsProcessor(seeded())([[1n], [1n]], logits()), "logits"],
    [() => logitsProcessor(seeded(), { sample: () => 300 })([[1n]], logits()), "token"],
    [() => lastRow({ logits: output }), "output"],
    [() => lastRow(new Tensor("uint16", Uint16Array.of(1))), "output"],
    [() => lastRow(new Tensor("float32", WIDE, [1, 1, 3, 100])), "output.dims.length"],
    [() => lastRow(output, 1), "sequence"],
  ]) {
    assertRefused(call, "invalid_request", option);
  }
});
