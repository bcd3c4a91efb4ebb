// `generate` runs the firmware's code, so the page must write what it writes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { CASES, WITH_LISTS } from "./cases.mjs";
import { linkTo, pageTest, setting, text, visit } from "./page.mjs";

const generate = (...words) => execFileSync(setting("GENERATE"), words, { encoding: "utf8" });

pageTest("the first screen has the text of generate with no flags", async (page) => {
  assert.equal(await text(page), generate());
  await page.fill("#prompt", "It is a truth");
  await page.fill("#seed", "5");
  await page.fill("#length", "30");
  assert.equal(await text(page), generate("-p", "It is a truth", "--seed", "5", "-n", "30"));
});

pageTest(
  "every stage has a case, and those of llama.cpp's flags give the text of generate",
  async (page) => {
    const offered = await page
      .locator("#new-stage option, .stage option")
      .evaluateAll((options) => options.map(({ value }) => value));
    const covered = [...CASES, ...WITH_LISTS].flatMap(({ settings }) =>
      settings.chain.map(({ stage }) => stage),
    );
    assert.deepEqual(new Set([...covered, "mask"]), new Set(offered));

    for (const { flags, settings, ends } of CASES) {
      const { prompt, seed, length } = settings;
      await visit(page, linkTo(settings));
      const expected = generate(...flags, "-p", prompt, "--seed", seed, "-n", String(length));
      assert.ok(expected.length > 10);
      assert.equal(await text(page), expected, flags.join(" "));
      if (ends) assert.match(await page.textContent("#outcome"), /end of the text/);
    }
  },
);
