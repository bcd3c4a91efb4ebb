// The chart and the text's colours, against arithmetic done here.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { bias, button, field, linkTo, pageTest, setting, settled, stage } from "./page.mjs";
import { table, visit, words } from "./page.mjs";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** The probabilities of GPT-2's first recorded row, best first. */
async function recorded() {
  const file = await readFile(join(setting("SITE"), "gpt2.npy"));
  const logits = Array.from({ length: 50257 }, (_, token) => file.readFloatLE(128 + 4 * token));
  const weights = logits.sort((a, b) => b - a).map((logit) => Math.exp(logit - logits[0]));
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

pageTest("the chart accounts for all of a recorded row", async (page) => {
  const p = await recorded();
  const mass = (from, to) => sum(p.slice(from, to));
  const chain = [
    stage("top_k", { k: 3000 }),
    stage("min_p", { p: 0.2 }),
    stage("top_p", { p: 1 }),
    stage("temperature", { t: 0.5 }),
    stage("dist"),
  ];
  await visit(page, linkTo({ source: "recorded", chain }));
  assert.match(await page.textContent("#prompt-echo"), /the passengers had$/);
  assert.equal(p.filter((share) => share >= 0.2 * p[0]).length, 3);

  const levels = await table(page, "levels");
  assert.deepEqual(
    levels.map((cells) => cells.slice(0, 3)),
    [
      ["The model", "every token has some chance", "50,257"],
      ["Top-k", `removed 47,257, worth ${percent(mass(3000))}`, "3,000"],
      ["Min-p", `removed 2,997, worth ${percent(mass(3, 3000))}`, "3"],
      ["Top-p", "is off", "3"],
      ["Temperature", "sharpened the odds", "3"],
      ["Draw", "chose one", "3"],
    ],
  );
  assert.equal(levels[0][3], sum(p.map((share) => -share * Math.log2(share))).toFixed(1));

  const squares = sum(p.slice(0, 3).map((share) => share ** 2));
  const fates = await table(page, "fates");
  assert.deepEqual(fates[0], ["·already #1541", "", percent(p[0]), percent(p[0] ** 2 / squares)]);
  assert.deepEqual(fates[3], ["·arrived #5284", "", percent(p[3]), "removed by Min-p"]);
  assert.deepEqual(fates[8].slice(2), ["<0.1%", "removed by Top-k"]);
  assert.deepEqual(fates[9], ["50,248 more", "", percent(mass(8) - p[3000]), "0%"]);

  const widths = await page
    .locator("#levels .bar.model")
    .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
  assert.ok(Math.abs(widths[2] / widths[0] - mass(0, 3)) < 0.005, "bars are to scale");

  await field(page, "Min-p p").fill("0.5");
  assert.equal((await table(page, "levels"))[2][2], "1");
  await page.selectOption("#row", "2");
  assert.deepEqual((await table(page, "fates"))[0].slice(2), ["99.5%", "100.0%"]);
});

pageTest("each token's colour, alternatives and chart agree", async (page) => {
  // Both stages draw, and Mirostat learns, so a step is only right if all before it were replayed.
  const xtc = stage("xtc", { probability: 0.5, threshold: 0.05 });
  const chain = [xtc, stage("mirostat_v2", { tau: 4, eta: 0.5 })];
  await visit(page, linkTo({ chain, length: 30 }));
  const shades = new Set();
  await page.locator(".token").first().focus();
  for (let index = 0; index < 30; index++) {
    const seen = await page.evaluate(() => ({
      title: document.querySelector("#chart-title").textContent,
      row: [...document.querySelector("#fates [aria-current]").cells].map((it) => it.textContent),
      chance: document.querySelector("#alternatives:not([hidden]) .chosen span").textContent,
      card: document.querySelector("#alternatives").textContent,
      count: document.querySelector("#levels tr:last-child .number").textContent,
      shade: Number(document.activeElement.dataset.shade),
      colour: getComputedStyle(document.activeElement).backgroundColor,
    }));
    assert.equal(seen.title, `How token ${index + 1} was chosen`);
    assert.equal(seen.row[3], seen.chance);
    assert.ok(seen.card.includes(`left ${seen.count} token`));
    assert.ok(seen.card.includes(`gave this one ${seen.row[2]}`));
    const share = parseFloat(seen.row[2].replace("<", ""));
    const bounds = [100, 50, 20, 5, 1, 0];
    assert.ok(bounds[seen.shade] >= share && share >= bounds[seen.shade + 1]);
    shades.add(seen.colour);
    await page.keyboard.press("ArrowRight");
  }
  assert.ok(shades.size >= 4);

  await page.keyboard.press("Escape");
  assert.ok(await page.isHidden("#alternatives"));
  await page.locator(".token").nth(2).hover();
  assert.ok(await page.isVisible("#alternatives"));
  await page.fill("#length", "5");
  await settled(page);
  assert.equal(await page.textContent("#chart-title"), "How token 5 was chosen");
});

pageTest("the chart shows which tokens an edit moved, and by how much", async (page) => {
  const p = await recorded();
  const chain = [bias([" already", -3], ["#5284", 2]), stage("dist")];
  await visit(page, linkTo({ source: "recorded", chain }));
  const moved = `lowered 1, worth ${percent(p[0])}; raised 1, worth ${percent(p[3])}`;
  assert.equal((await table(page, "levels"))[1][1], moved);
  const total = 1 + p[0] * (Math.exp(-3) - 1) + p[3] * (Math.exp(2) - 1);
  const fates = await table(page, "fates");
  const after = (share, by) => percent((share * Math.exp(by)) / total);
  assert.deepEqual(fates[0].slice(1), ["Bias −3", percent(p[0]), after(p[0], -3)]);
  assert.deepEqual(fates[3].slice(1), ["Bias +2", percent(p[3]), after(p[3], 2)]);
  assert.equal(await page.textContent(".effect"), "moved 2");

  // After a temperature, and behind a cut, it is still the stage's own change that is shown.
  const presence = stage("penalties", { last_n: 64, repeat: 1, frequency: 0, presence: 1.5 });
  const late = [stage("temperature", { t: 0.5 }), stage("top_k", { k: 900 }), presence];
  await visit(page, linkTo({ source: "recorded", chain: [...late, stage("dist")] }));
  assert.match((await table(page, "levels"))[3][1], /^lowered \d+, worth [^;]*$/);
  assert.deepEqual(
    new Set(await page.locator("#fates .shift").allTextContents()),
    new Set(["Penalties −1.5"]),
  );
});

pageTest("the DRY example opens on a token that DRY changed", async (page) => {
  await page.selectOption("#recipes", "Greedy, saved by DRY");
  assert.match((await table(page, "levels"))[1][1], /^lowered \d+, worth/);
  const [favourite] = await table(page, "fates");
  assert.match(favourite[1], /^DRY −\d/);
  assert.ok(!(await page.textContent("#fates [aria-current]")).startsWith(favourite[0]));

  const title = await page.textContent("#chart-title");
  await page.locator(".token").first().focus();
  assert.match((await table(page, "levels"))[1][1], /^changed nothing here/);
  await button(page, `See token ${title.match(/\d+/)}`).click();
  assert.equal(await words(page, "#chart-title"), title);
});
