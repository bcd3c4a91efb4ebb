// The model that the form suggests, in 8 and 4 bits, from a local mirror. It is too slow for CI.

import assert from "node:assert/strict";
import { join } from "node:path";
import { download, mirror } from "../mirror.mjs";
import { button, copy, entry, field, pageTest, setting, text, words } from "../page.mjs";

const hub = await mirror(join(setting("MODELS"), "smollm2"));

async function ask(page, prompt, weights) {
  page.setDefaultTimeout(600_000);
  await page.click("#source-real");
  await page.fill("#hub", hub.url);
  if (weights) await page.selectOption("#weights", weights);
  await page.fill("#prompt", prompt);
  await page.fill("#length", "40");
  await download(page, "test/smollm2");
}

pageTest("in 8 bits it chats, stops and follows rules, and its link replays", async (page) => {
  await ask(page, "What is the capital of France?");
  const answer = await text(page);
  console.log(answer);
  assert.match(answer, /Paris/);
  assert.match(
    await page.textContent("#templated"),
    /France\?<\|im_end\|>\n<\|im_start\|>assistant\n$/,
  );
  await page.screenshot({ path: join(setting("SCRATCH"), "smollm2.png") });

  await button(page, "Add stop string").click();
  await entry(page, "stop string 1").fill("Paris");
  assert.equal(await text(page), answer.slice(0, answer.indexOf("Paris")));
  await page.click("#undo");

  await page.check("#notation-schema");
  const properties = { capital: { type: "string" }, river: { type: "string" } };
  await page.fill(
    "#grammar",
    JSON.stringify({ type: "object", properties, required: ["capital", "river"] }),
  );
  assert.deepEqual(Object.keys(JSON.parse(await text(page))), ["capital", "river"]);
  await page.check("#notation-grammar");

  await page.fill("#prompt", "Write a line about the sea.");
  const cool = await text(page);
  await field(page, "Temperature t").fill("2");
  const hot = await text(page);
  assert.notEqual(hot, cool);
  const link = await copy(page, "Copy link");
  await page.goto("about:blank");
  await page.goto(link);
  await download(page, "test/smollm2");
  assert.equal(await text(page), hot);
});

pageTest("in 4 bits it answers too", async (page) => {
  await page.selectOption("#recipes", "Greedy, which loops");
  await ask(page, "What is the capital of France?", "q4");
  assert.match(await text(page), /Paris/);
  assert.match(await words(page, "#load-status"), /4-bit/);
});
