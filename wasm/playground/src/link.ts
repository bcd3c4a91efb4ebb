/** Settings to and from a link: `#v1.`, then their JSON in base64url. */

import { checkFields, type Settings, SOURCES } from "./settings.js";
import { isSelector, KINDS, type Link, MAX_STAGES, STAGE_NAMES } from "./stages.js";

const PREFIX = "#v1.";
/** More than any settings within their limits need. */
const MAX_CHARACTERS = 250_000;

export function toLink(settings: Settings): string {
  const bytes = new TextEncoder().encode(JSON.stringify(settings));
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const hash = PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(hash, location.href).href;
}

function fail(reason: string): never {
  throw new Error(reason);
}

function decode(hash: string): unknown {
  if (!hash.startsWith(PREFIX)) fail("It is not from this version of the playground.");
  if (hash.length > MAX_CHARACTERS) fail("It is too long.");
  try {
    const text = atob(hash.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(text, (character) => character.charCodeAt(0));
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    return fail("It was cut short or changed; ask for it again.");
  }
}

/** An object with exactly these keys, each with a value of the type named. */
function shaped<T>(value: unknown, types: Record<string, string>, what: string): T {
  const fields = Object(value) as Record<string, unknown>;
  for (const [key, type] of Object.entries(types)) {
    if (typeof fields[key] !== type) fail(`The “${key}” of ${what} is missing or wrong.`);
  }
  if (Object.keys(fields).length > Object.keys(types).length) fail(`There is more to ${what}.`);
  return fields as T;
}

function readStage(value: unknown, position: number): Link {
  const what = `stage ${position + 1}`;
  const { stage, values } = shaped<Link>(value, { stage: "string", values: "object" }, what);
  if (!STAGE_NAMES.includes(stage)) fail(`There is no stage “${stage.slice(0, 40)}”.`);
  const types = Object.fromEntries(KINDS[stage].parameters.map(({ key }) => [key, "number"]));
  return { stage, values: shaped(values, types, what) };
}

const TYPES: Record<keyof Settings, string> = {
  source: "string",
  row: "number",
  repository: "string",
  prompt: "string",
  seed: "string",
  length: "number",
  chain: "object",
  grammar: "string",
};

/** Throws an error that says what is wrong. The stages' values are left to the package to judge. */
export function fromLink(hash: string): Settings {
  const settings = shaped<Settings>(decode(hash), TYPES, "its settings");
  checkFields(settings);
  if (!SOURCES.includes(settings.source)) fail("It names no model that the page has.");
  if (!Array.isArray(settings.chain) || settings.chain.length > MAX_STAGES) {
    fail(`Its chain must be a list of at most ${MAX_STAGES} stages.`);
  }
  const chain = settings.chain.map(readStage);
  if (!chain.length || chain.findIndex(({ stage }) => isSelector(stage)) !== chain.length - 1) {
    fail("Its chain must end in its one selector.");
  }
  return { ...settings, chain };
}
