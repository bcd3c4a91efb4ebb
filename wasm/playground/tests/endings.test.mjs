// Stop strings, schemas and patterns, and what the page says of a text that is cut short.

import assert from "node:assert/strict";
import { button, entry, linkTo, pageTest, text, visit, words } from "./page.mjs";

pageTest("a stop string ends the text, inside a token or across several", async (page) => {
  const whole = await text(page);
  await button(page, "Add stop string").click();
  assert.equal(await text(page), whole);
  for (const [typed, stop] of [
    [whole.slice(14, 23), whole.slice(14, 23)],
    ["\\n\\n", "\n\n"],
  ]) {
    await entry(page, "stop string 1").fill(typed);
    assert.equal(await text(page), whole.slice(0, whole.indexOf(stop)));
  }
  assert.match(await page.textContent("#outcome"), /to the stop string “↵↵”$/);
  await button(page, "Add stop string").click();
  await entry(page, "stop string 2").fill("anno");
  assert.equal(await text(page), " I c");
  assert.equal(await page.getAttribute(".token:last-child", "data-cut"), "annot");
});

pageTest("a text that does not satisfy its rules is flagged", async (page) => {
  const grammar = String.raw`root ::= "{\"said\": \"" [a-z ]{200} "\"}"`;
  await visit(page, linkTo({ grammar, length: 20 }));
  assert.match(await words(page, "#shortfall"), /^The token limit cut the text.*the grammar/);
  await visit(page, linkTo({ grammar, length: 256 }));
  assert.equal(JSON.parse(await text(page)).said.length, 200);
  assert.equal(await page.textContent("#shortfall"), "");
  await visit(page, linkTo({ grammar, length: 256, stops: [{ text: "}" }] }));
  assert.match(await words(page, "#shortfall"), /^A stop string cut the text/);
});

pageTest("JSON closes within the token limit, or the page says how many it needs", async (page) => {
  await page.selectOption("#grammars", "A record, by its schema");
  await page.fill("#length", "5");
  const [, needed] = /Raise Tokens to (\d+),/.exec(await words(page, "#problem-text"));
  for (const length of [needed, "45"]) {
    await page.fill("#length", length);
    const { who, age, said, ...more } = JSON.parse(await text(page));
    assert.ok(["Emma", "Anne", "Mr. Darcy"].includes(who) && age >= 16 && age <= 99);
    assert.deepEqual([typeof said, more], ["string", {}]);
    assert.ok((await page.locator(".token").count()) <= length);
    assert.equal(await page.textContent("#shortfall"), "");
  }
});

pageTest("schemas and patterns keep their own texts, and have their faults told", async (page) => {
  await page.selectOption("#grammars", "A date, by its pattern");
  const [pattern, date] = [await page.inputValue("#grammar"), await text(page)];
  assert.match(date, new RegExp(`^${pattern}$`));
  await page.fill("#grammar", "(a");
  assert.match(await words(page, "#problem-grammar"), /^It is no regular expression: \w/);
  await page.fill("#grammar", pattern);

  await page.check("#notation-schema");
  for (const [schema, where, message] of [
    ['{\n"type": }', "#problem-grammar", /line 2/],
    ['{"items": {"type": "word"}}', "#problem-grammar", /^\/items\/type: /],
    ['{"type": "string", "format": "colour"}', "#warnings", /^\/format: /],
  ]) {
    await page.fill("#grammar", schema);
    assert.match(await words(page, where), message);
  }
  await page.check("#notation-pattern");
  assert.equal(await text(page), date);
});
