// The built site in Chromium, and what a user does there.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, serve } from "../../tests/browser.mjs";

export function setting(name) {
  assert.ok(process.env[name], `set ${name}, as cargo xtask test does`);
  return process.env[name];
}

export const site = await serve(setting("SITE"));
const browser = await launch();
after(async () => {
  await browser.close();
  site.close();
});

export const settled = (page) =>
  page.waitForSelector("#results[aria-busy=false]", { state: "attached" });

/**
 * A test with a fresh page at the site. It fails if the page throws, opens a dialog, or asks for
 * anything but the tests' own servers; such a request is never sent.
 */
export function pageTest(name, body, options = {}) {
  test(name, async () => {
    const context = await browser.newContext({
      viewport: { width: 1360, height: 860 },
      reducedMotion: "reduce",
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    const faults = [];
    await context.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => (faults.push(route.request().url()), route.abort()),
    );
    const page = await context.newPage();
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => faults.push(error));
    page.on("dialog", (dialog) => (faults.push(dialog.message()), dialog.dismiss()));
    try {
      await page.goto(site.url);
      await settled(page);
      await body(page);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

/** Follows a link to other settings, in the page that is open. */
export async function visit(page, url) {
  await page.evaluate((href) => {
    location.href = href;
    return new Promise((resolve) => addEventListener("hashchange", () => resolve()));
  }, url);
  await settled(page);
}

export const stage = (stage, values = {}) => ({ stage, values });

/** Written out here, so that the format of links cannot change unnoticed. */
export function linkTo(settings) {
  const all = {
    source: "tiny",
    row: 0,
    repository: "",
    prompt: "Emma was",
    seed: "7",
    length: 120,
    chain: [stage("dist")],
    grammar: "",
    ...settings,
  };
  return `${site.url}#v1.${Buffer.from(JSON.stringify(all)).toString("base64url")}`;
}

export async function text(page) {
  await settled(page);
  assert.equal(await page.textContent("#problem-text"), "");
  return page.textContent("#tokens");
}

export async function copy(page, button) {
  await settled(page);
  await page.getByRole("button", { name: button }).click();
  await page.locator("#copied", { hasText: "Copied" }).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

export const field = (page, name) => page.getByRole("spinbutton", { name, exact: true });

export const titles = (page) =>
  page.locator(".stage").evaluateAll((cards) => cards.map((card) => card.ariaLabel));

/** The cells of a table's body, as text. */
export async function table(page, id) {
  await settled(page);
  return page
    .locator(`#${id} tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}
