/**
 * Settings to and from the end of a link: `#v2.`, then their JSON in base64url. Only their shape
 * is checked, so that a link can hold work that still has a fault.
 */

import { type Entry, MAX_ENTRIES } from "./entries.js";
import { typedLists } from "./lists.js";
import { defaultSettings, type Named, NOTATIONS, type Settings, SOURCES } from "./settings.js";
import { WEIGHTS } from "./settings.js";
import { isSelector, KINDS, type Link, MAX_STAGES, STAGE_NAMES } from "./stages.js";

/** In characters. Firefox takes little more. */
export const MAX_LINK = 1_000_000;

export function toHash(settings: Settings): string {
  const bytes = new TextEncoder().encode(JSON.stringify(settings));
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v2.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

function fail(reason: string): never {
  throw new Error(reason);
}

function decode(base64: string): unknown {
  try {
    const text = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(text, (character) => character.charCodeAt(0));
    // An empty number field is NaN, which JSON writes as null.
    const revive = (_: string, value: unknown) => value ?? NaN;
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes), revive);
  } catch {
    return fail("It was cut short or changed; ask for it again.");
  }
}

/** An object with exactly the keys of `like`, each with a value of the same type. */
function shaped<T extends object>(value: unknown, like: T, what: string): T {
  const fields = Object(value) as Record<string, unknown>;
  for (const [key, example] of Object.entries(like)) {
    if (typeof fields[key] !== typeof example) fail(`The “${key}” of ${what} is missing or wrong.`);
  }
  if (Object.keys(fields).length > Object.keys(like).length) fail(`There is more to ${what}.`);
  return fields as T;
}

function listOf(value: unknown, most: number, what: string): unknown[] {
  const isList = Array.isArray(value) && value.length <= most;
  return isList ? value : fail(`The ${what} must be a list of at most ${most}.`);
}

const readEntries = (value: unknown, like: Entry, what: string) =>
  listOf(value, MAX_ENTRIES, what).map((entry) => shaped(entry, like, `an entry of the ${what}`));

const keyed = <T extends { key: string }, V>(items: readonly T[], make: (item: T) => V) =>
  Object.fromEntries(items.map((item) => [item.key, make(item)]));

function readStage(value: unknown, position: number): Link {
  const what = `stage ${position + 1}`;
  const link = shaped<Link>(value, { stage: "dist", values: {}, lists: {} }, what);
  const { stage } = link;
  if (!STAGE_NAMES.includes(stage)) fail(`There is no stage “${stage.slice(0, 40)}”.`);
  const [numbers, lists] = [keyed(KINDS[stage].parameters, () => 0), typedLists(stage)];
  shaped(link.values, numbers, what);
  shaped(link.lists, keyed(lists, Object), what);
  for (const { key, blank, isSingle } of lists) {
    const { length } = readEntries(link.lists[key], blank, `“${key}” of ${what}`);
    if (isSingle && length !== 1) fail(`The “${key}” of ${what} must have one entry.`);
  }
  return link;
}

const LIKE = defaultSettings({ prompt: "", seed: "", length: 0 });

/** Version 1 had fewer settings, and its Bias held one token. */
function upgrade(value: unknown): unknown {
  const { source, row, prompt, seed, length, chain, grammar } = LIKE;
  const like = { source, row, repository: "", prompt, seed, length, chain, grammar };
  const { repository, ...settings } = shaped(value, like, "its settings");
  const stages = listOf(settings.chain, MAX_STAGES, "chain").map((link, position) => {
    const what = `stage ${position + 1}`;
    const { stage, values } = shaped(link, { stage: "", values: {} }, what);
    if (stage !== "logit_bias") return { stage, values, lists: {} };
    const { token, value } = shaped(values, { token: 0, value: 0 }, what);
    return { stage, values: {}, lists: { bias: [{ text: `#${token}`, value }] } };
  });
  const real: Named = { ...LIKE.real, repository };
  return structuredClone({
    ...LIKE,
    ...settings,
    real,
    chain: stages,
    isChat: false,
    closes: false,
  });
}

/** Throws an error that says what is wrong. */
export function fromHash(hash: string): Settings {
  const version = /^#v([12])\./.exec(hash)?.[1];
  if (!version) fail("It is not from this version of the playground.");
  const value = decode(hash.slice("#v1.".length));
  const settings = shaped(version === "1" ? upgrade(value) : value, LIKE, "its settings");
  const { weights } = shaped(settings.real, LIKE.real, "its model");
  if (!SOURCES.includes(settings.source) || !Object.hasOwn(WEIGHTS, weights)) {
    fail("It names no model that the page has.");
  }
  if (!NOTATIONS.includes(settings.notation))
    fail("It names no kind of grammar that the page has.");
  readEntries(settings.stops, { text: "" }, "stop strings");
  const chain = listOf(settings.chain, MAX_STAGES, "chain").map(readStage);
  if (!chain.length || chain.findIndex(({ stage }) => isSelector(stage)) !== chain.length - 1) {
    fail("Its chain must end in its one selector.");
  }
  return settings;
}
