/** Laying out copied code. */

import type { Plan } from "../plan.js";

/** Joins the lines, less those that are `false`. */
export const lines = (...all: (string | false)[]): string =>
  all.filter((line) => line !== false).join("\n") + "\n";

export const inline = (items: readonly (string | number)[]): string => `[${items.join(", ")}]`;

/** A list in brackets, wrapped if it is long. No item may hold a line end. */
export function list(items: readonly string[], indent: string): string {
  if (inline(items).length <= 60) return inline(items);
  const rows = `${items.join(", ")},`.match(/\S.{0,90},(?= |$)/g) ?? [];
  return `[\n${rows.map((row) => indent + row).join("\n")}\n]`;
}

/** The start of a text, quoted so that it cannot leave a comment of one line. */
export function gist(text: string): string {
  const characters = [...text];
  const start = characters.slice(0, 60).join("") + (characters.length > 60 ? "…" : "");
  return JSON.stringify(start).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, "\ufffd");
}

export const LONGER =
  "The stand-in’s tokens are single bytes, so it needs more of them than LENGTH.";

export const standInLength = ({ rules }: Plan): string => (rules?.limit ? "8 * LENGTH" : "LENGTH");
