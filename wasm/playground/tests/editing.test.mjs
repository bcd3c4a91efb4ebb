// Changing the chain and the grammar, and what wrong values do.

import assert from "node:assert/strict";
import { add, field, pageTest, settled, table, text, titles } from "./page.mjs";

const focused = (page) =>
  page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.id);

async function tabTo(page, name, key = "Tab") {
  for (let presses = 0; presses < 60 && (await focused(page)) !== name; presses++) {
    await page.keyboard.press(key);
  }
  assert.equal(await focused(page), name);
}

pageTest("the keyboard alone tunes, reorders, adds and removes stages", async (page) => {
  const first = await text(page);
  const press = (key) => page.keyboard.press(key);
  await tabTo(page, "I, 27.3%");
  await press("Tab");
  assert.equal(await focused(page), "undo", "the text is one tab stop");

  await tabTo(page, "Top-k k");
  await press("Home");
  await press("ArrowRight");
  assert.equal(await field(page, "Top-k k").inputValue(), "1");
  assert.notEqual(await text(page), first);
  await press("Tab");
  await page.keyboard.type("40");
  assert.equal(await page.getByRole("slider", { name: "Top-k k" }).inputValue(), "40");
  assert.equal(await text(page), first);

  await tabTo(page, "Move Temperature up");
  for (let presses = 0; presses < 3; presses++) await press("Enter");
  assert.deepEqual(await titles(page), ["Temperature", "Top-k", "Top-p", "Min-p", "Draw"]);
  assert.equal(await focused(page), "Move Temperature down");
  assert.notEqual(await text(page), first);

  await tabTo(page, "Remove Top-p");
  await press("Space");
  await tabTo(page, "Stage to add");
  await page.keyboard.type("XTC");
  await press("Tab");
  await press("Enter");
  assert.equal(await focused(page), "XTC chance");
  const chain = ["Temperature", "Top-k", "Min-p", "XTC", "Draw"];
  assert.deepEqual(await titles(page), chain);
  assert.deepEqual(
    (await table(page, "levels")).map(([title]) => title),
    ["The model", ...chain],
  );

  await tabTo(page, "Example chains", "Shift+Tab");
  for (let presses = 0; presses < 3; presses++) await press("ArrowDown");
  assert.deepEqual(await titles(page), ["Greedy"]);
});

pageTest("every example and every new stage works as it comes", async (page) => {
  const choices = (select) =>
    page.locator(`${select} option:not([hidden])`).evaluateAll((all) => all.map((it) => it.value));
  for (const select of ["#recipes", "#grammars", "[aria-label=Selector]"]) {
    const texts = new Set();
    const all = await choices(select);
    for (const choice of all) {
      await page.selectOption(select, choice);
      texts.add(await text(page));
    }
    assert.equal(texts.size, all.length);
    await page.selectOption(select, all[0]);
    await page.selectOption("#recipes", "The model as it is");
  }
  await page.fill("#length", "8");
  for (const stage of await choices("#new-stage")) {
    if (await page.isDisabled("#add-stage")) {
      assert.equal((await titles(page)).length, 16);
      await page.selectOption("#recipes", "The model as it is");
    }
    // Pressed in the page, since a pointer must first wait for each new card to be painted.
    await page.evaluate((stage) => {
      document.getElementById("new-stage").value = stage;
      document.getElementById("add-stage").click();
    }, stage);
    assert.ok(await text(page));
  }
});

pageTest("a wrong value is explained where it is, and loses nothing", async (page) => {
  await add(page, "penalties");
  const first = await text(page);
  for (const [input, value, message] of [
    [field(page, "Top-p p"), "1.5", /^p: .*1/],
    [field(page, "Top-k k"), "2.5", /^k: .*whole/],
    [field(page, "Temperature t"), "", /^t: give a number/],
    [field(page, "Temperature t"), "1e39", /^t: give a number/],
    [field(page, "Penalties window"), "65", /^window: give 0 to 64/],
    [page.locator("#seed"), "18446744073709551616", /seed must be/],
    [page.locator("#length"), "257", /from 1 to 256/],
    [page.locator("#prompt"), "a".repeat(4001), /at most 4000/],
  ]) {
    const good = await input.inputValue();
    await input.fill(value);
    await settled(page);
    const note = await input.getAttribute("aria-errormessage");
    assert.match(await page.textContent(`#${note}`), message);
    assert.ok(await page.isDisabled("#copy-rust"));
    await input.fill(good);
    assert.equal(await text(page), first);
    assert.equal(await page.locator("[aria-invalid], .problem:not(:empty)").count(), 0);
  }
});

pageTest("a grammar shapes the text, and its errors are marked in place", async (page) => {
  await page.selectOption("#grammars", "A record");
  assert.deepEqual(Object.keys(JSON.parse(await text(page))), ["who", "age"]);
  assert.match((await table(page, "levels"))[1].join(), /^Grammar,removed 1,023/);

  const broken = '# 😀 <b>\nroot ::= "é😀" answer';
  await page.fill("#grammar", broken);
  await settled(page);
  assert.match(await page.textContent("#problem-grammar"), /^line 2, column 15: .*not defined/);
  assert.equal(await page.textContent("#grammar-copy mark"), "answer");
  assert.equal(await page.inputValue("#grammar"), broken);

  await page.keyboard.type('\nanswer ::= " yes" | " no"');
  assert.match(await text(page), /^é😀 (yes|no)$/);
  assert.equal(await page.locator("#grammar-copy mark").count(), 0);

  await page.uncheck("#closes");
  await page.fill("#grammar", 'root ::= "a" [z-a]');
  await settled(page);
  assert.match(await page.textContent("#problem-grammar"), /allows none of the tokens/);
  await add(page, "mask");
  await settled(page);
  assert.match(await page.textContent("#problem-grammar"), /allows none of the tokens/);
});

pageTest(
  "the text streams in, and can be stopped",
  async (page) => {
    const whole = await text(page);
    // Done in the page, so that no slow machine can miss the moment.
    await page.evaluate(() => {
      const [tokens, button] = ["tokens", "write"].map((id) => document.getElementById(id));
      const stop = () => tokens.childElementCount === 10 && button.click();
      new MutationObserver(stop).observe(tokens, { childList: true });
      button.click();
    });
    const part = await text(page);
    assert.equal(await page.textContent("#outcome"), "10 tokens");
    assert.ok(whole.startsWith(part));
  },
  { reducedMotion: "no-preference" },
);
