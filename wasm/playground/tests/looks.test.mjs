// Both widths and both themes. The screenshots are left in the scratch folder, to be looked at.

import assert from "node:assert/strict";
import { join } from "node:path";
import { pageTest, setting, settled } from "./page.mjs";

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
      await check("recorded", true);
      await page.click("#source-real");
      await check("real");
    };
    pageTest(`${screen}, ${colorScheme}`, body, { ...options, colorScheme });
  }
}
