/** The kinds of list that the core's table names, as plain JSON and as words of saved state. */

import * as check from "./check.js";
import { counted, type Shape, spell, toBits, uncounted } from "./words.js";

export const SHAPES: Record<string, Shape> = {
  bias: {
    entries: (list, option) =>
      check.bias(list, option).map(([token, value]) => [token, spell(value)]),
    write: ([token, value]: [number, unknown]) => [token, toBits(value)],
    read: (word, real) => [word(), real()],
  },
  sequences: {
    entries: (list, option) => check.list(list, option, (item) => [...check.tokens(item, option)]),
    write: counted,
    read: uncounted,
  },
};
