/** Values as Rust writes them, and the room that a sampler needs for them. */

import type { Filled, Shape } from "../lists.js";
import type { PlannedStage } from "../plan.js";
import { KINDS, type Parameter } from "../stages.js";
import { inline } from "./layout.js";

const real = (value: number) => String(value).replace(/^-?\d+$/, "$&.0");

export function quoted(text: string): string {
  const escape = (character: string) =>
    `\\u{${character
      .replace(/\p{Cs}/u, "\ufffd")
      .codePointAt(0)
      ?.toString(16)}}`;
  const plain = text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
  return `"${plain.replace(/\p{C}/gu, escape)}"`;
}

/** As it reads, where a raw string can hold it and the compiler has no lint against it. */
export const literal = (text: string): string =>
  /"#|(?![\n\t])\p{C}/u.test(text) ? quoted(text) : `r#"${text}"#`;

export const slice = (items: readonly (string | number)[]): string => `&${inline(items)}`;

export function builder({ stage, values }: PlannedStage): string {
  const { parameters } = KINDS[stage];
  const number = ({ key, isReal, minusOne }: Parameter) => {
    const value = values[key] as number;
    return isReal ? real(value) : String(value === -1 ? minusOne : value);
  };
  const numbers = parameters.filter(({ isSetApart }) => !isSetApart).map(number);
  const setters = parameters
    .filter(({ isSetApart }) => isSetApart)
    .map((parameter) => `.${parameter.key}(${number(parameter)})`);
  return `.${stage}(${numbers.join(", ")})${setters.join("")}`;
}

type Weighted<T> = [T, number][];

const ofSequences = ({ name, items }: Filled) =>
  `set_sequences(List::${name}, ${slice((items as number[][]).map(slice))})`;

/** A list's call on the sampler. `nth` counts the earlier stages of its kind. */
const SETTERS: Record<Shape, (list: Filled, nth: number) => string> = {
  Tokens: ({ name, items }) => `set_tokens(List::${name}, ${slice(items as number[])})`,
  Sequences: ofSequences,
  Positions: ofSequences,
  Breakers: ofSequences,
  Bias({ items }, nth) {
    const pairs = (items as Weighted<number>).map(([id, by]) => `(${id}, ${real(by)})`);
    return `set_nth_bias(${nth}, ${slice(pairs)})`;
  },
  SequenceBias({ items }) {
    const pairs = (items as Weighted<number[]>).map(([ids, by]) => `(${slice(ids)}, ${real(by)})`);
    return `set_sequence_bias(${slice(pairs)})`;
  },
  Texts: ({ items }) => `set_banned_phrases(${slice((items as string[]).map(quoted))})`,
};

export function setters(chain: PlannedStage[]): string[] {
  const calls = chain.flatMap(({ stage, lists }, position) => {
    const nth = chain.slice(0, position).filter((link) => link.stage === stage).length;
    return lists.map((list) => SETTERS[list.shape](list, nth));
  });
  // Some stages share a list.
  return [...new Set(calls)];
}

/** How many numbers or bytes an item holds. */
const sizeOf = (item: unknown) =>
  typeof item === "string" ? new TextEncoder().encode(item).length : [item].flat(2).length;

/** The sampler's `HISTORY` and `LISTS`. */
export function capacities(chain: PlannedStage[]): [history: number, lists: number] {
  const lookBack = chain.flatMap(({ stage, values }) =>
    KINDS[stage].parameters.map(({ key, needsHistory }) => (needsHistory ? (values[key] ?? 0) : 0)),
  );
  let words = 0;
  for (const { stage, lists } of chain) {
    let sum = 0;
    for (const { shape, items } of lists) {
      const sizes = items.map(sizeOf);
      // Unless its items are all of one size, each has a word for its own.
      const isCounted = shape !== "Tokens" && shape !== "Bias";
      sum += sizes.reduce((total, size) => total + size + Number(isCounted), 1);
      if (isCounted) lookBack.push(...sizes);
    }
    // It looks back over its message and a tag together.
    if (stage === "reasoning_budget") lookBack.push(sum);
    words += sum;
  }
  return [Math.max(0, ...lookBack), words];
}
