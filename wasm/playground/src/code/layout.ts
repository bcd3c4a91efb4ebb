/** Laying out copied code. */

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
