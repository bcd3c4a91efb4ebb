/** The stages on offer: what each does, and the controls that it has. */

import type { Stage } from "picosampler";
import type { Entry } from "./entries.js";
import { CONTROLS } from "./generated/controls.js";
import { type List, typedLists } from "./lists.js";

/** A slider's range suggests values; the number field takes whatever the package does. */
export interface Parameter {
  /** As in the package. */
  key: string;
  label: string;
  initial: number;
  min: number;
  max: number;
  step: number;
  /** Otherwise it is a whole number. */
  isReal: boolean;
  /** Whether it counts tokens that the sampler must remember. */
  needsHistory: boolean;
  /** Whether Rust sets it with a builder of its own name, after the stage's. */
  isSetApart: boolean;
  /** What Rust writes for −1, if the package takes that. */
  minusOne: number | null;
}

export interface Kind {
  title: string;
  role: "Edit" | "Temperature" | "Ban" | "Force" | "Cut" | "Selector";
  about: string;
  /** Whether only `picosampler/full` has it. */
  needsFull: boolean;
  /** In the order of the Rust builder's arguments. */
  parameters: readonly Parameter[];
  lists: readonly List[];
}

export type StageName = Exclude<Stage["stage"], "custom" | "custom_selector">;

/** A stage of the page's chain, with a value for each parameter and each list that is typed in. */
export interface Link {
  stage: StageName;
  values: Record<string, number>;
  lists: Record<string, Entry[]>;
}

/** With the selector. */
export const MAX_STAGES = 16;

export const KINDS: Record<StageName, Kind> = CONTROLS;

/** In their usual order in a chain. */
export const STAGE_NAMES = Object.keys(KINDS) as StageName[];

export const isSelector = (stage: StageName): boolean => KINDS[stage].role === "Selector";

const rank = (stage: StageName) => STAGE_NAMES.indexOf(stage);

/** Whether it picks on particular tokens, and so should see them before any cut. */
export const isEarly = (stage: StageName): boolean =>
  rank(stage) < STAGE_NAMES.findIndex((name) => KINDS[name].role === "Cut");

/** Where a new stage goes: after those that usually precede it, but an early one before any cut. */
export function placeFor(stage: StageName, chain: readonly Link[]): number {
  const end = isEarly(stage) ? chain.findIndex((link) => !isEarly(link.stage)) : -1;
  return chain.slice(0, end).findLastIndex((link) => rank(link.stage) <= rank(stage)) + 1;
}

/** A stage with the values given, and its initial ones for the rest. */
export function link(stage: StageName, given: Record<string, number> = {}): Link {
  const values = KINDS[stage].parameters.map(({ key, initial }) => [key, given[key] ?? initial]);
  const lists = typedLists(stage).map(({ key, initial }) => [key, structuredClone(initial)]);
  return {
    stage,
    values: Object.fromEntries(values) as Link["values"],
    lists: Object.fromEntries(lists) as Link["lists"],
  };
}
