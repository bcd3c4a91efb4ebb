/** One step under a grammar, on a row that its host may have masked first. */

import type { SamplerError } from "../error.js";
import type { Position } from "./engine.js";

/** The token to take where the host's mask and the grammar's have none in common, if any. */
function wayOut(position: Position, logits: ArrayLike<number>): number | undefined {
  const tokens = Array.from(logits, (_, token) => token);
  const live = tokens.filter((token) => (logits[token] as number) > -Infinity);
  // The host forces a start or end token, as for BART. That is no part of the text.
  if (live.every((token) => !position.has_text(token))) return live[0];
  // Or it asks for more text, as `min_length` does, where the grammar has no more.
  const mask = position.mask(logits.length);
  const allowed = tokens.filter((token) => ((mask[token >> 5] as number) >>> token) & 1);
  return allowed.every((token) => position.is_end(token)) ? allowed[0] : undefined;
}

/** Lets `sample` pick a token within a mask, and moves past it. Says whether it ends the text. */
export function follow(
  position: Position,
  logits: ArrayLike<number>,
  sample: (allow: Uint32Array) => number,
): [token: number, hasEnded: boolean] {
  let token;
  try {
    token = sample(position.mask(logits.length));
  } catch (error) {
    const { code, option } = Object(error) as Partial<SamplerError>;
    if (code === "no_candidates" && option === "allow") token = wayOut(position, logits);
    if (token === undefined) throw error;
    if (!position.allows(token)) {
      const [hasEnded, left] = [position.is_end(token), position.tokens_left()];
      if (left && !hasEnded) position.set_limit(left - 1);
      return [token, hasEnded];
    }
  }
  return [token, position.accept(token)];
}
