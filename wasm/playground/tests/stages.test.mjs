// Where a new stage goes, its lists, and how its failure is told.

import assert from "node:assert/strict";
import { WITH_LISTS } from "./cases.mjs";
import { add, bias, button, entry, field, linkTo, pageTest, stage } from "./page.mjs";
import { table, text, titles, visit, words } from "./page.mjs";

const dist = stage("dist");

pageTest("a new stage goes where it can do its work", async (page) => {
  for (const name of ["no_repeat_ngram", "logit_bias", "typical", "dry"]) await add(page, name);
  const cuts = ["Top-k", "Typical", "Top-p", "Min-p", "Temperature", "Draw"];
  assert.deepEqual(await titles(page), ["Bias", "DRY", "N-gram ban", ...cuts]);

  const chain = [stage("top_k", { k: 1 }), bias(), dist];
  await visit(page, linkTo({ chain }));
  await add(page, "no_repeat_ngram");
  assert.deepEqual(await titles(page), ["N-gram ban", "Top-k", "Bias", "Draw"]);
  assert.match((await table(page, "levels"))[1][1], /^removed \d/, "its first effect is charted");
  assert.equal(await page.textContent("#outcome"), "120 tokens");
});

pageTest("a stage that fails has its own card marked, in the page's words", async (page) => {
  const ban = (n, last_n = 64) => stage("no_repeat_ngram", { n, last_n });
  await visit(page, linkTo({ chain: [ban(9), stage("top_k", { k: 1 }), ban(1), dist] }));
  const problem = await page.textContent("#problem-2");
  assert.match(problem, /^At token \d+, it removed every token that the cuts had left\. Move it/);
  const [step] = problem.match(/\d+/);
  assert.equal(await page.locator(".token").count(), step - 1, "the text so far stays");
  assert.equal(await page.textContent("#problem-0"), "");
  assert.equal(await page.textContent("#problem-text"), "Correct stage 3 to go on.");

  await visit(page, linkTo({ chain: [ban(1), dist], grammar: 'root ::= "~~~"' }));
  assert.match(await page.textContent("#problem-0"), /^At token 2.*left by the grammar/);
  const late = [stage("top_k", { k: 1 }), stage("mask"), dist];
  await visit(page, linkTo({ chain: late, grammar: 'root ::= "~"' }));
  assert.match(await page.textContent("#problem-grammar"), /Move the Grammar stage above/);
  await visit(page, linkTo({ chain: [ban(9, 4), dist] }));
  assert.doesNotMatch(await page.textContent("#problem-0:not(:empty)"), /_|capacity|chain\[/);
});

pageTest("a bias takes several tokens, as texts or as ids", async (page) => {
  await visit(page, linkTo({ chain: [stage("greedy")], length: 40 }));
  const [first, second] = await page.locator(".token").allTextContents();
  await add(page, "logit_bias");
  await entry(page, "Bias token 1").fill(first);
  await field(page, "Bias token 1 add").fill("-20");
  await button(page, "Add token").click();
  await entry(page, "Bias token 2").fill(second);
  await field(page, "Bias token 2 add").fill("-20");
  const biased = await text(page);
  const written = await page.locator(".token").allTextContents();
  assert.ok(!written.includes(first) && !written.includes(second));

  const [, id] = /^·\w+ (#\d+)$/.exec(await page.textContent(".spelt"));
  await entry(page, "Bias token 1").fill(id);
  assert.equal(await text(page), biased);

  for (const [input, value, message] of [
    [entry(page, "Bias token 2"), "#1024", /from #0 to #1023/],
    [entry(page, "Bias token 2"), "é".repeat(129), /256 bytes/],
    [field(page, "Bias token 2 add"), "", /give a number/],
  ]) {
    await input.fill(value);
    assert.match(await words(page, "#problem-0"), message);
    assert.equal(await input.getAttribute("aria-invalid"), "true");
  }
});

pageTest("a field that is hidden blocks nothing", async (page) => {
  const wrong = { length: 500, prompt: "a".repeat(4001), stops: [{ text: "a".repeat(300) }] };
  await visit(page, linkTo({ ...wrong, system: "a".repeat(4001), isChat: true, schema: "{" }));
  assert.match(await page.textContent("#problem-text"), /from 1 to 256/);
  await page.click("#source-recorded");
  assert.ok(await text(page));
  await visit(page, linkTo({ row: 99, system: "a".repeat(4001), isChat: true, pattern: "(" }));
  assert.ok(await text(page));
});

pageTest(
  "the stages of position, sequence and text do their work, and are charted",
  async (page) => {
    for (const { settings, holds } of WITH_LISTS) {
      const { chain } = settings;
      const name = chain.map(({ stage }) => stage).join();
      await visit(page, linkTo(settings));
      const written = await text(page);
      if (holds) assert.match(written, holds, name);
      else {
        await visit(page, linkTo({ ...settings, chain: chain.slice(1) }));
        assert.notEqual(await text(page), written, name);
      }
    }

    const prefix = stage("forced_prefix", {}, { positions: [{ text: "~" }] });
    const chain = [stage("top_k", { k: 1 }), prefix, stage("max_new_tokens", { n: 3 }), dist];
    await visit(page, linkTo({ chain }));
    for (const [token, title] of [
      [0, "Forced prefix"],
      [2, "Maximum new tokens"],
    ]) {
      await page.locator(".token").nth(token).focus();
      const [, ...levels] = await table(page, "levels");
      assert.match(levels.join(), new RegExp(`^${title},removed 1,023, worth [\\d.]+%,1,0.0$`));
    }
    await visit(page, linkTo({ chain, grammar: 'root ::= "a"' }));
    assert.match(
      await page.textContent("#problem-1"),
      /the grammar forbids the token that it forces/,
    );
  },
);
