/** The kinds of list that only the stages of position, sequence and text have. */

import * as check from "./check.js";
import { toBytes } from "./texts.js";
import { counted, type Shape, spell, toBits, uncounted } from "./words.js";

export const MORE_SHAPES: Record<string, Shape> = {
  tokens: {
    entries: (list, option) => [...check.tokens(typeof list === "object" ? list : [list], option)],
    write: (token: number) => [token],
    read: (word) => word(),
  },
  weighted: {
    entries: (list, option) =>
      check.list(list, option, (pair) =>
        Array.isArray(pair) && pair.length === 2
          ? [[...check.tokens(pair[0], option)], spell(check.biasValue(pair[1], option))]
          : check.expected(option, "[tokens, value]", pair),
      ),
    write: ([tokens, value]: [number[], unknown]) => counted([...tokens, toBits(value)]),
    read: (word, real) => [Array.from({ length: word() - 1 }, word), real()],
  },
  texts: {
    entries: (list, option) =>
      check.list(list, option, (text) =>
        typeof text === "string" ? text : check.expected(option, "a string", text),
      ),
    write: (text: string) => counted([...toBytes(text)]),
    read: (word) =>
      new TextDecoder("utf-8", { ignoreBOM: true }).decode(new Uint8Array(uncounted(word))),
  },
};
