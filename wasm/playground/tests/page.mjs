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

export const stage = (stage, values = {}, lists = {}) => ({ stage, values, lists });

/** A Bias stage, from pairs of a text and a value. */
export const bias = (...pairs) =>
  stage("logit_bias", {}, { bias: pairs.map(([text, value]) => ({ text, value })) });

export const REAL = { hub: "http://127.0.0.1", repository: "", folder: "", weights: "q8" };

/** Written out here, so that the format of links cannot change unnoticed. */
export function linkTo(settings) {
  const all = {
    source: "tiny",
    row: 0,
    real: REAL,
    isChat: false,
    system: "",
    prompt: "Emma was",
    seed: "7",
    length: 120,
    stops: [],
    chain: [stage("dist")],
    notation: "grammar",
    grammar: "",
    schema: "",
    pattern: "",
    closes: false,
    ...settings,
  };
  return `${site.url}#v2.${Buffer.from(JSON.stringify(all)).toString("base64url")}`;
}

export const settingsOf = (link) => JSON.parse(Buffer.from(link.split("#v2.")[1], "base64url"));

export async function add(page, name) {
  await page.selectOption("#new-stage", name);
  await page.click("#add-stage");
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const entry = (page, name) => page.getByRole("textbox", { name, exact: true });

/** The text of an element, once the page has done its work. */
export async function words(page, selector) {
  await settled(page);
  return page.textContent(selector);
}

export async function text(page) {
  await settled(page);
  assert.equal(await page.textContent("#problem-text"), "");
  return page.textContent("#tokens");
}

export async function copy(page, name) {
  await settled(page);
  await button(page, name).click();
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
