// No edit is lost: the address agrees with the page, and a change can be undone.

import assert from "node:assert/strict";
import { add, button, copy, entry, field, linkTo, pageTest, settingsOf } from "./page.mjs";
import { settled, site, text, titles, visit, words } from "./page.mjs";

/** Every field's value. */
async function fields(page) {
  await settled(page);
  const read = (all) => all.map((it) => [it.id, it.value, it.checked]);
  return page.locator("input:not([type=range]), textarea, #weights").evaluateAll(read);
}

const addressAgrees = async (page) => page.waitForURL(await copy(page, "Copy link"));

pageTest("edits survive a reload, whatever is wrong and however soon", async (page) => {
  for (const edit of [
    () => page.fill("#grammar", "root ::= ("),
    () => field(page, "Top-p p").fill(""),
    () => page.fill("#length", ""),
    () => page.fill("#seed", "twelve"),
    () => page.fill("#prompt", "a".repeat(5000)),
    () => page.click("#source-real"),
    () => page.fill("#hub", "http://127.0.0.1/mirror"),
    () => add(page, "logit_bias"),
  ]) {
    await edit();
    const before = await fields(page);
    await page.reload();
    assert.deepEqual(await fields(page), before);
  }
  await addressAgrees(page);
  const [link, before] = [page.url(), await fields(page)];
  await page.goto("about:blank");
  await page.goto(link);
  assert.deepEqual(await fields(page), before, "the address alone holds it all");

  // Edits that come faster than the address follows, and a reload in the same instant.
  const reloaded = page.waitForEvent("load");
  await page.locator("#seed").evaluate((seed) => {
    for (let value = 298; value <= 300; value++) {
      seed.value = value;
      seed.dispatchEvent(new Event("input"));
    }
    location.reload();
  });
  await reloaded;
  await settled(page);
  assert.equal(await page.inputValue("#seed"), "300");
  assert.equal(settingsOf(page.url()).seed, "300");

  await visit(page, linkTo({ seed: "5" }));
  await page.reload();
  await settled(page);
  assert.equal(await page.inputValue("#seed"), "5", "an earlier entry's draft stays there");
});

pageTest("after a damaged link, Back or Forward, the address and the page agree", async (page) => {
  const move = async (step) => {
    await page.evaluate((step) => {
      history.go(step);
      return new Promise((resolve) => addEventListener("hashchange", () => resolve()));
    }, step);
    return text(page);
  };
  const first = await text(page);
  await visit(page, linkTo({ seed: "1" }));
  const second = await text(page);
  assert.equal(await move(-1), first);
  assert.equal(page.url(), site.url);
  assert.equal(await move(1), second);

  // The second edit is still waiting for the address when the link comes.
  await page.evaluate(
    (href) => {
      for (const value of ["2", "3"]) {
        Object.assign(document.getElementById("seed"), { value }).dispatchEvent(new Event("input"));
      }
      location.href = href;
      return new Promise((resolve) => setTimeout(resolve, 600));
    },
    linkTo({ seed: "4" }),
  );
  assert.equal(page.url(), linkTo({ seed: "4" }));
  const third = await move(-1);
  assert.equal(await page.inputValue("#seed"), "3");
  await addressAgrees(page);

  await visit(page, linkTo({}).slice(0, -9));
  assert.match(await page.textContent("#notice"), /cut short/);
  await addressAgrees(page);
  await page.reload();
  assert.equal(await text(page), third);
});

pageTest("a double click removes, moves or adds one thing", async (page) => {
  await button(page, "Remove Top-k").dblclick();
  assert.deepEqual(await titles(page), ["Top-p", "Min-p", "Temperature", "Draw"]);
  await button(page, "Move Top-p down").dblclick();
  assert.deepEqual(await titles(page), ["Min-p", "Top-p", "Temperature", "Draw"]);
  await page.selectOption("#new-stage", "logit_bias");
  await page.dblclick("#add-stage");
  await page.click("#undo");
  assert.deepEqual(await titles(page), ["Min-p", "Top-p", "Temperature", "Draw"]);

  await page.click("#redo");
  for (let added = 0; added < 2; added++) await button(page, "Add token").click();
  await button(page, "Remove Bias token 1").dblclick();
  assert.equal(await page.locator(".stage .entry").count(), 2);
  await entry(page, "Bias token 1").fill("word");
  await entry(page, "Bias token 1").dblclick({ position: { x: 20, y: 10 } });
  assert.equal(await page.evaluate(() => String(getSelection())), "word");
});

pageTest("each kind of change can be undone and redone", async (page) => {
  const state = async () => [await fields(page), await words(page, "#tokens")];
  const states = [await state()];
  assert.ok(await page.isDisabled("#undo"));
  for (const change of [
    () => page.locator("#grammar").pressSequentially("root ::= [a-z ]+"),
    () => page.selectOption("#grammars", "A record"),
    () => button(page, "Remove Top-p").click(),
    () => page.selectOption("[aria-label=Selector]", "mirostat"),
    () => page.selectOption("#recipes", "Too hot"),
    () => page.click("#reroll"),
    () => visit(page, linkTo({})),
  ]) {
    await change();
    states.push(await state());
  }
  for (const expected of states.toReversed().slice(1)) {
    await page.click("#undo");
    assert.deepEqual(await state(), expected);
  }
  await addressAgrees(page);
  for (const expected of states.slice(1)) {
    await page.keyboard.press("Control+Shift+Z");
    assert.deepEqual(await state(), expected);
  }
  assert.ok(await page.isDisabled("#redo"));
});
