/** Checks of JavaScript's types. The ranges of values are the core's to check. */

import { refuse } from "./error.js";

export type Fields = Record<string, unknown>;

export const MAX_U32 = 2 ** 32 - 1;

/** `Float32Array`, `Map` and so on, also for a value from another realm. */
export const typeName = (value: unknown): string => ({}).toString.call(value).slice(8, -1);

export function expected(option: string, what: string, value: unknown): never {
  const shown = /^(number|bigint)/.test(typeof value) ? String(value) : typeName(value);
  refuse(option, `expected ${what}, not ${shown}`);
}

/** A copy of an object without its undefined fields. All the others must be `known`. */
export function fields(
  value: unknown,
  option: string,
  known: string[],
  prefix = "",
  hint = "",
): Fields {
  if (typeName(value) !== "Object") expected(option, "an object", value);
  const given: Fields = {};
  for (const key in value as Fields) {
    const field = (value as Fields)[key];
    if (!known.includes(key))
      refuse(prefix + key, `unknown option; use ${known.join(", ")}${hint}`);
    if (field !== undefined) given[key] = field;
  }
  return given;
}

export function real(value: unknown, option: string): number {
  return typeof value === "number" && !isNaN(value) ? value : expected(option, "a number", value);
}

export function whole(value: unknown, option: string, most = MAX_U32, least = 0): number {
  const number = (typeof value === "bigint" ? Number(value) : value) as number;
  return Number.isInteger(number) && number >= least && number <= most
    ? number
    : expected(option, `a whole number from ${least} to ${most}`, value);
}

export const token = (value: unknown, option: string): number => whole(value, option, 2 ** 24 - 1);

/** The module gives NaN for no count. */
export const count = (value: number): number | undefined => (value >= 0 ? value : undefined);

export function draw(value: unknown, option: string): number {
  const u = real(value, option);
  return u >= 0 && u < 1 ? u : expected(option, "0 to below 1", u);
}

export function flag(value: unknown, option: string): boolean {
  return typeof value === "boolean" ? value : expected(option, "true or false", value);
}

export function callable(value: unknown, option: string): void {
  if (typeof value !== "function") expected(option, "a function", value);
}

export function array<T>(value: unknown, option: string, type: { name: string; prototype: T }): T {
  const isRight = ArrayBuffer.isView(value) && typeName(value) === type.name;
  return isRight ? attached(value as T, option) : expected(option, `a ${type.name}`, value);
}

/** A typed array whose buffer was transferred or has grown looks empty, until a method throws. */
export function attached<T>(array: T, option: string): T {
  try {
    (array as unknown[]).at(0);
    return array;
  } catch {
    refuse(option, "the array is detached; read it anew");
  }
}

/** Maps an array or a typed array, holes included. */
export function list<T>(value: unknown, option: string, map: (item: unknown, i: number) => T): T[] {
  if (!typeName(value).endsWith("Array")) expected(option, "an array", value);
  whole((value as unknown[]).length, `${option}.length`, 2 ** 24);
  return Array.from(attached(value as unknown[], option), map);
}

export function tokens(value: unknown, option: string): Uint32Array {
  return new Uint32Array(list(value, option, (item) => token(item, option)));
}

export function seed(value: unknown): bigint {
  const wide = Number.isSafeInteger(value) ? BigInt(value as number) : value;
  return typeof wide === "bigint" && wide >> 64n === 0n
    ? wide
    : expected("seed", "a whole number from 0 to below 2^53, or a bigint below 2^64", value);
}

/** JSON has no infinities, so it spells them. */
export const biasValue = (value: unknown, option: string): number =>
  value === "inf" ? Infinity : value === "-inf" ? -Infinity : real(value, option);

/** Pairs of a token and its value, sorted by token as the core wants long lists. */
export function bias(value: unknown, option: string): [number, number][] {
  const type = typeName(value);
  if (type === "Map") value = [...(value as Map<unknown, unknown>)];
  if (type === "Object") {
    value = Object.entries(value as Fields).map(([id, add]) => [/^\d+$/.test(id) ? +id : id, add]);
  }
  return list(value, option, (pair): [number, number] =>
    Array.isArray(pair) && pair.length === 2
      ? [token(pair[0], option), biasValue(pair[1], option)]
      : expected(option, "[token, value]", pair),
  ).sort((a, b) => a[0] - b[0]);
}

/** Rows of a token and then reals, as 32-bit words. */
export function records(rows: number[][]): Uint32Array {
  const words = new Uint32Array(new Float32Array(rows.flat()).buffer);
  rows.forEach((row, i) => (words[row.length * i] = row[0] as number));
  return words;
}
