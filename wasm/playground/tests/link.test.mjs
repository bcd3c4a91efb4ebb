// Links, good and bad, and text that looks like markup.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { copy, field, linkTo, pageTest, REAL, settled, site, stage } from "./page.mjs";
import { text, visit, words } from "./page.mjs";

const MARKUP = "<img src=x onerror=alert(1)></textarea><script>alert(2)</script>";

const assertNoMarkup = async (page) =>
  assert.equal(await page.locator("body img, body script, body b").count(), 0);

pageTest("a copied link and a reload both bring everything back", async (page) => {
  await page.fill("#prompt", "“Élise” & #1?\n100%");
  await page.selectOption("#grammars", "Never the letter e");
  await page.click("#reroll");
  await field(page, "Top-k k").fill("7");
  const state = async () => [await text(page), await copy(page, "Copy as Rust")];
  const [before, link] = [await state(), await copy(page, "Copy link")];
  await page.waitForURL(link);
  await page.reload();
  assert.deepEqual(await state(), before);

  await visit(page, linkTo({}));
  assert.notDeepEqual(await state(), before);
  await visit(page, link);
  assert.deepEqual(await state(), before);
});

pageTest("a damaged link gets a message, and the page still works", async (page) => {
  const usual = await text(page);
  const dist = stage("dist");
  for (const [link, message] of [
    [linkTo({}).slice(0, -9), /cut short/],
    [`${site.url}#v1.%%%`, /cut short/],
    [`${site.url}#${MARKUP}`, /not from this version/],
    [`${site.url}#v1.${"A".repeat(1_000_000)}`, /too long/],
    [`${site.url}#v1.${btoa("null")}`, /missing or wrong/],
    [linkTo({ prompt: 5 }), /“prompt”/],
    [linkTo({ hub: site.url }), /more to its settings/],
    [linkTo({ source: MARKUP }), /no model/],
    [linkTo({ real: { ...REAL, weights: "constructor" } }), /no model/],
    [linkTo({ notation: "seed" }), /no kind of grammar/],
    [linkTo({ stops: ["a"] }), /“text” of an entry/],
    [linkTo({ chain: [stage("logit_bias"), dist] }), /“bias” of stage 1/],
    [linkTo({ chain: {} }), /must be a list/],
    [linkTo({ chain: [] }), /selector/],
    [linkTo({ chain: [dist, dist] }), /selector/],
    [linkTo({ chain: Array(17).fill(dist) }), /at most 16/],
    [linkTo({ chain: [stage(MARKUP)] }), /no stage “<img src=x/],
    [linkTo({ chain: [stage("__proto__")] }), /no stage/],
    [linkTo({ chain: [stage("top_k", { k: "1).evil(" }), dist] }), /“k” of stage 1/],
  ]) {
    await visit(page, link);
    assert.match(await page.textContent("#notice"), message);
    assert.equal(await text(page), usual);
    await assertNoMarkup(page);
  }

  await page.goto("about:blank");
  await page.goto(`${site.url}#v2.%%%`);
  assert.equal(await text(page), usual);
  assert.match(await page.textContent("#notice"), /^This link cannot be used/);

  await visit(page, linkTo({ length: 1e9 }));
  assert.match(await page.textContent("#problem-text"), /from 1 to 256/);
  await visit(page, linkTo({ seed: "1); evil(" }));
  assert.match(await page.textContent("#problem-text"), /seed must/);
  await visit(page, linkTo({ source: "recorded", row: 99 }));
  assert.match(await page.textContent("#problem-text"), /no such recorded row/);
  await visit(page, linkTo({ chain: [stage("top_p", { p: 2 }), dist] }));
  assert.match(await page.textContent("#problem-0"), /^p: /);
});

pageTest("prompts, tokens, grammars and names stay text", async (page) => {
  const grammar = `root ::= "<b>${MARKUP}"`;
  await visit(page, linkTo({ prompt: MARKUP, grammar, real: { ...REAL, folder: MARKUP } }));
  assert.equal(await page.textContent("#prompt-echo"), MARKUP);
  assert.equal(await text(page), `<b>${MARKUP}`);
  await page.locator(".token").nth(30).click();
  await assertNoMarkup(page);
});

pageTest("a real model's code is not fetched unasked, even by a link", async (page) => {
  await visit(page, linkTo({ source: "real", real: { ...REAL, repository: "some/model" } }));
  assert.equal(await page.inputValue("#repository"), "some/model");
  assert.equal(await page.textContent("#load-status"), "No model is loaded yet.");
  await page.click("#source-recorded");
  await settled(page);
  assert.ok(site.served.includes("/gpt2.npy"));
  assert.deepEqual(
    site.served.filter((path) => /worker|ort-/.test(path)),
    [],
  );
});

pageTest("the first release's links open, and write what they wrote", async (page) => {
  const links = JSON.parse(await readFile(new URL("links.v1.json", import.meta.url)));
  for (const { hash, written, repository } of links) {
    await visit(page, site.url + hash);
    assert.equal(await words(page, "#notice"), "");
    assert.equal(await text(page), written);
    assert.equal(await page.inputValue("#repository"), repository);
  }
});
