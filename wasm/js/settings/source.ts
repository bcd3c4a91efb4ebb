/** From what a caller has to the text that the module reads. */

import { expected, typeName } from "../check.js";
import { SettingsError } from "./error.js";

/** A file's text or bytes (UTF-8, or UTF-16 with a byte-order mark), or its parsed JSON. */
export type Source = string | Uint8Array | ArrayBuffer | object;

export function toText(source: unknown, option: string, limit: number): string {
  const type = typeName(source);
  const isBytes = type === "Uint8Array" || type === "ArrayBuffer";
  if (!isBytes && type !== "Object" && typeof source !== "string") {
    expected(option, "a text, bytes or an object", source);
  }
  const whole = isBytes ? new Uint8Array(source as ArrayBuffer) : toJson(source, option);
  if (whole.length > limit) {
    throw new SettingsError(undefined, `it is larger than the limit of ${limit} bytes`);
  }
  return typeof whole === "string" ? whole : decode(whole);
}

function decode(bytes: Uint8Array): string {
  const mark = bytes.subarray(0, 2).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[mark] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new SettingsError(undefined, "it is not UTF-8 or UTF-16; save the file as UTF-8");
  }
}

function toJson(source: unknown, option: string): string {
  try {
    return typeof source === "string" ? source : JSON.stringify(source, asJson);
  } catch (cause) {
    throw new SettingsError(option, `${option} cannot be written as JSON: ${String(cause)}`);
  }
}

/** Keeps what JSON would refuse or lose. A quoted number is that number. */
function asJson(_key: string, value: unknown): unknown {
  // In a pair of `logit_bias`, a quoted id would be a text.
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  const isOdd = typeof value === "bigint" || (typeof value === "number" && !isFinite(value));
  if (isOdd) return String(value);
  const isList = typeName(value) === "Map" || ArrayBuffer.isView(value);
  return isList ? Array.from(value as Iterable<unknown>) : value;
}
