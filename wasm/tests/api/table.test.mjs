// Every row of the core's table, whatever its code, its place and its parameters' names.

import assert from "node:assert/strict";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { Sampler } from "../../pkg/index.js";
import { chainOf, exampleLists, examples, ROWS } from "../stages.mjs";
import { assertRefused, BUILT_ROWS, IS_FULL } from "./support.mjs";

/** In saved state, after the count of stages. */
const FIRST_CODE_AT = 80;

const names = (sampler) => sampler.chain.map(({ stage }) => stage);
const shown = ({ chain: [link] }, values) =>
  Object.fromEntries(Object.keys(values).map((key) => [key, link[key]]));

test("a stage that this build lacks is refused with the import that brings it", async () => {
  const later = ROWS.filter((row) => !BUILT_ROWS.includes(row));
  assert.equal(later.length > 0, !IS_FULL);
  const advice = /import "picosampler\/full"/;
  for (const row of later) {
    assert.throws(() => new Sampler({ chain: chainOf(row, examples(row.parameters)) }), advice);
    const [{ option }] = [...row.parameters, ...row.lists];
    assert.throws(() => new Sampler({ [option]: 1 }), advice);
    const saved = new Sampler().save();
    const view = new DataView(saved.buffer);
    view.setUint32(FIRST_CODE_AT, row.code, true);
    view.setUint32(12, crc32(saved.subarray(16)), true);
    assert.throws(() => new Sampler().restore(saved), advice);
  }
  if (!IS_FULL) await assert.rejects(import("../../pkg/full.js"), /before the first sampler/);
});

for (const row of BUILT_ROWS) {
  const { stage, code, isSelector, parameters } = row;
  const values = { ...examples(parameters), ...exampleLists(row) };

  test(`${stage} reaches the core as itself, and comes back from saved state`, () => {
    const saved = new Sampler({ chain: chainOf(row, values) }).save();
    assert.equal(new DataView(saved.buffer, saved.byteOffset).getUint32(FIRST_CODE_AT, true), code);
    const restored = new Sampler();
    restored.restore(saved);
    assert.equal(names(restored)[0], stage);
    assert.deepEqual(shown(restored, values), values);
  });

  for (const { key, isReal, least } of parameters) {
    const fraction = least + 0.375;
    test(`${stage}'s ${key} ${isReal ? "takes" : "refuses"} a fraction`, () => {
      const make = () => new Sampler({ chain: chainOf(row, { ...values, [key]: fraction }) });
      if (!isReal) return assertRefused(make, "invalid_config", `chain[0].${key}`);
      const restored = new Sampler();
      restored.restore(make().save());
      assert.equal(restored.chain[0][key], fraction);
    });
  }

  test(`${stage} is ${isSelector ? "" : "not "}replaced when options ask for a selector`, () => {
    const make = () => new Sampler({ chain: [{ stage, ...values }], do_sample: false });
    if (isSelector) assert.deepEqual(names(make()), ["greedy"]);
    else assert.throws(make, /no selector/);
  });

  const named = parameters.filter(({ option }) => option);
  const lists = exampleLists(row, "option");
  if (isSelector || !(named.length || Object.keys(lists).length)) continue;
  test(`${stage}'s options give it its row's place`, () => {
    const options = Object.fromEntries(named.map(({ option, example }) => [option, example]));
    const chain = names(new Sampler({ ...options, ...lists }));
    assert.ok(chain.includes(stage));
    const inOrder = ROWS.map(({ stage }) => stage).filter((stage) => chain.includes(stage));
    assert.deepEqual(chain, inOrder);
  });
}
