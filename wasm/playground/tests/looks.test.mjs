// Both widths and both themes. The screenshots are left in the scratch folder, to be looked at.

import assert from "node:assert/strict";
import { join } from "node:path";
import { add, button, entry, field, pageTest, setting, settled, text } from "./page.mjs";

const SCREENS = {
  wide: { viewport: { width: 1360, height: 860 } },
  phone: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true },
};

/** In the page: the least contrast of any text with what lies behind it, as WCAG defines it. */
function measure() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((byte) => byte / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) =>
    node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const contrasts = [...document.querySelectorAll("body :not(#grammar-copy)")]
    .filter((node) => node.checkVisibility())
    .filter((node) => [...node.childNodes].some((child) => child.nodeValue?.trim()))
    .map((node) => {
      const ratio = luminance(behind(node)) / luminance([getComputedStyle(node).color]);
      return { ratio: Math.max(ratio, 1 / ratio), text: node.textContent };
    });
  return {
    worst: contrasts.sort((a, b) => a.ratio - b.ratio)[0],
    isDark: luminance(behind(document.body)) < 0.5,
    width: document.documentElement.scrollWidth,
  };
}

for (const [screen, options] of Object.entries(SCREENS)) {
  for (const colorScheme of ["light", "dark"]) {
    const body = async (page) => {
      const check = async (name, fullPage) => {
        await settled(page);
        const path = join(setting("SCRATCH"), `${screen}-${colorScheme}-${name}.png`);
        await page.screenshot({ path, fullPage });
        const { worst, isDark, width } = await page.evaluate(measure);
        assert.equal(width, options.viewport.width, "nothing sticks out sideways");
        assert.equal(isDark, colorScheme === "dark");
        assert.ok(worst.ratio >= 4.5, `“${worst.text}” has a contrast of ${worst.ratio}`);
      };
      await check("first", screen === "phone");
      await page.locator(".token").nth(1)[options.hasTouch ? "tap" : "click"]();
      assert.ok(await page.isVisible("#alternatives"));
      await check("token");
      await page.click("#source-recorded");
      await page.selectOption("#recipes", "Greedy, saved by DRY");
      await page.selectOption("#grammars", "A reply");
      await add(page, "logit_bias");
      await button(page, "Add token").click();
      await entry(page, "Bias token 2").fill(" already gone");
      await check("recorded", true);
      await page.click("#source-real");
      await check("real");
    };
    pageTest(`${screen}, ${colorScheme}`, body, { ...options, colorScheme });
  }
}

/** Whether all of an element is on the screen, with nothing over its middle. */
const isInView = (locator) =>
  locator.evaluate((node) => {
    const { top, bottom, left, right } = node.getBoundingClientRect();
    const hit = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return top >= 0 && bottom <= innerHeight && right <= innerWidth && node.contains(hit);
  });

pageTest(
  "on a phone, whole numbers and the effect of each edit are in view",
  async (page) => {
    await add(page, "epsilon");
    await field(page, "Epsilon ε").fill("0.0005");
    for (const seed of ["888888", "18446744073709551615"]) {
      await page.fill("#seed", seed);
      const clipped = (all) =>
        all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.id);
      assert.deepEqual(await page.locator("#seed, [type=number]").evaluateAll(clipped), []);
      assert.ok(await isInView(page.locator("#seed")));
    }

    for (const [control, value] of [
      [field(page, "Top-k k"), "3"],
      [field(page, "Temperature t"), "2"],
      [page.locator("#grammar"), "root ::= [^I]+"],
    ]) {
      const before = await page.textContent("#glance-fates");
      await control.evaluate((node) => node.scrollIntoView({ block: "start" }));
      await control.fill(value);
      assert.equal(await text(page), await page.textContent("#glance-text"));
      assert.notEqual(await page.textContent("#glance-fates"), before);
      const parts = ["#glance-text", "#glance-fates tr:last-child", "#undo"];
      for (const part of [control, ...parts.map((it) => page.locator(it))]) {
        assert.ok(await isInView(part), String(part));
      }
      await page.screenshot({ path: join(setting("SCRATCH"), `phone-edit-${value[0]}.png`) });
    }
  },
  SCREENS.phone,
);
