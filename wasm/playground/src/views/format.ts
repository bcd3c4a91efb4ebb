/** Numbers and tokens as the page shows them. */

import type { Vocabulary } from "picosampler/grammar";
import { element } from "./dom.js";

export const whole = (count: number): string => count.toLocaleString("en");

export const tokens = (count: number): string => `${whole(count)} token${count === 1 ? "" : "s"}`;

/** Never rounds a chance down to none. */
export function percent(share: number): string {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return share === 0 ? "0%" : `${(100 * share).toFixed(1)}%`;
}

const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const SIGNS: Record<string, string> = { " ": "·", "\n": "↵", "\t": "⇥" };
const hex = (value = 0) => `‹${value.toString(16).padStart(2, "0")}›`;

export const visible = (text: string): string =>
  text.replace(/[\p{C}\p{Z}]/gu, (sign) => SIGNS[sign] ?? hex(sign.codePointAt(0)));

/** A token's text, with what is invisible or half a character spelt out. */
export function spell(vocabulary: Vocabulary, token: number): string {
  if (vocabulary.isEnd(token)) return "‹end›";
  const bytes = vocabulary.bytes(token);
  try {
    return visible(strict.decode(bytes)) || (vocabulary.name(token) ?? "‹control›");
  } catch {
    return Array.from(bytes, (byte) => hex(byte)).join("");
  }
}

export const tokenLabel = (vocabulary: Vocabulary, token: number): HTMLElement =>
  element("bdi", { class: "spelling" }, spell(vocabulary, token));

export const tokenWithId = (vocabulary: Vocabulary, token: number): HTMLElement =>
  element("span", {}, tokenLabel(vocabulary, token), element("small", {}, ` #${token}`));
