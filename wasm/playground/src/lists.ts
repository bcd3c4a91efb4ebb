/** The stages' lists: which of them are typed in, and what the package is given for each. */

import { type Entry, textOf, tokensOf } from "./entries.js";
import { CONTROLS } from "./generated/controls.js";
import type { Model } from "./models/model.js";
import { messageOf, type Place, Problem } from "./problem.js";
import type { Link, StageName } from "./stages.js";

export type Shape = keyof typeof READERS;

export interface List {
  /** As in the package. */
  key: string;
  /** As in Rust. */
  name: keyof typeof ORIGINS;
  shape: Shape;
}

/** What lists are made from, beside their entries. */
export interface Context {
  model: Model;
  prompt: readonly number[];
}

interface Typed {
  /** What one entry is called. */
  label: string;
  initial: Entry[];
  /** Whether it has just one entry. */
  isSingle?: boolean;
}

/** A list that has a field for each entry. */
export interface TypedList extends Typed {
  key: string;
  /** What a new entry starts as. */
  blank: Entry;
  /** Whether an entry stands for tokens, and not for a text. */
  isSpelt: boolean;
}

/** A list as the package takes it. */
export interface Filled extends List {
  items: unknown[];
}

const single = (label: string, text: string): Typed => ({
  label,
  initial: [{ text }],
  isSingle: true,
});
const ends = ({ model }: Context) => [...model.ends];

/** Each list is typed in, or follows from the model and the prompt. */
const ORIGINS = {
  Bias: { label: "token", initial: [{ text: " I", value: -5 }] },
  SequenceBias: { label: "sequence", initial: [{ text: " I am", value: -5 }] },
  BannedSequences: { label: "sequence", initial: [{ text: " I am" }] },
  BannedPhrases: { label: "phrase", initial: [{ text: "I am" }] },
  BeginSuppress: { label: "token", initial: [{ text: " I" }] },
  ForcedFirst: single("after a prompt of one token", " and"),
  ForcedPrefix: single("the text begins", " pray tell me"),
  ReasoningStart: single("start tag", "<think>"),
  ReasoningEnds: { label: "end tag", initial: [{ text: "</think>" }] },
  ReasoningMessage: single("last words", ""),
  EndTokens: ends,
  ForcedLast: ends,
  EncoderInput: ({ prompt }: Context) => [...prompt],
  // They are too many to keep, so each call lends them.
  Breakers: () => [],
} satisfies Record<string, Typed | ((context: Context) => number[])>;

/** Guidance has no list, but the page must ask for the prompt of its second row. */
export const NEGATIVE: TypedList = {
  ...single("other prompt, or else the last token", ""),
  key: "negative",
  blank: { text: "" },
  isSpelt: false,
};

type Reader = (entry: Entry, context: Context) => unknown[];
const spelt = (entry: Entry, { model }: Context) => tokensOf(entry, model.vocabulary);
const sequence: Reader = (entry, context) => [spelt(entry, context)];

/** The items that an entry adds to a list of each shape. */
const READERS = {
  Tokens: spelt,
  Sequences: sequence,
  Breakers: sequence,
  Bias: (entry, context) => spelt(entry, context).map((token) => [token, entry.value]),
  SequenceBias: (entry, context) => [[spelt(entry, context), entry.value]],
  Positions: (entry, context) =>
    spelt(entry, context).map((token, at) => [context.prompt.length + at, token]),
  Texts: (entry) => [textOf(entry)],
} satisfies Record<string, Reader>;

export function typedLists(stage: StageName): TypedList[] {
  if (stage === "guidance") return [NEGATIVE];
  return CONTROLS[stage].lists.flatMap(({ key, name, shape }) => {
    const origin = ORIGINS[name];
    if (typeof origin === "function") return [];
    const blank = shape.endsWith("Bias") ? { text: "", value: -5 } : { text: "" };
    return [{ ...origin, key, blank, isSpelt: shape !== "Texts" }];
  });
}

export const NOT_A_NUMBER = "give a number below 3·10³⁸";
export const isNumber = (value = 0): boolean => Number.isFinite(Math.fround(value));

/** Reads each entry that is not blank, and marks one that cannot be read. */
export function readEach<T>(
  entries: readonly Entry[],
  [place, key]: [Place, string],
  read: (entry: Entry) => T[],
): T[] {
  return entries.flatMap((entry, index) => {
    if (!entry.text) return [];
    if (!isNumber(entry.value)) {
      throw new Problem(place, `add: ${NOT_A_NUMBER}`, `${key}-${index}-value`);
    }
    try {
      return read(entry);
    } catch (error) {
      throw new Problem(place, messageOf(error), `${key}-${index}`);
    }
  });
}

/** The stage's lists, less the empty ones. */
export function fill({ stage, lists }: Link, position: number, context: Context): Filled[] {
  return CONTROLS[stage].lists.flatMap((list) => {
    const { key, name, shape } = list;
    const origin = ORIGINS[name];
    const read = (entry: Entry): unknown[] => READERS[shape](entry, context);
    const items =
      typeof origin === "function"
        ? origin(context)
        : readEach(lists[key] ?? [], [position, key], read);
    return items.length ? [{ ...list, items }] : [];
  });
}
