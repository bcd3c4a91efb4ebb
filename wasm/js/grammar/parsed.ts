/** The module calls these to read a parsed file. None may throw. */

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const member = (value: unknown, key: string): unknown =>
  (isObject(value) ? value[key] : null) ?? null;

export const items = (value: unknown): unknown[] | undefined =>
  Array.isArray(value) ? value : undefined;

export const members = (value: unknown): unknown[] | undefined =>
  isObject(value) ? Object.entries(value).flat() : undefined;

export const shown = (value: unknown): string =>
  typeof value === "string" ? JSON.stringify(value) : isObject(value) ? "an object" : String(value);
