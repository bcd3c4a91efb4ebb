/** The stages on offer: what each does, and the sliders that it has. */

import type { Stage } from "picosampler";
import { CONTROLS } from "./generated/controls.js";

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
  /** Whether Rust sets it with a builder of its own name, after the stage's. */
  isSetApart?: boolean;
}

export interface Kind {
  title: string;
  group: "edit" | "cut" | "select";
  about: string;
  /** In the order of the Rust builder's arguments. */
  parameters: readonly Parameter[];
}

export type StageName = Exclude<Stage["stage"], "custom" | "custom_selector">;

/** A stage of the page's chain, with a value for each of its kind's parameters. */
export interface Link {
  stage: StageName;
  values: Record<string, number>;
}

/** With the selector. */
export const MAX_STAGES = 16;

/** The page's bias is a list of one entry. */
const BIAS: Parameter[] = [
  { key: "token", label: "token id", initial: 0, min: 0, max: 1023, step: 1, isReal: false },
  { key: "value", label: "add", initial: -5, min: -20, max: 20, step: 0.5, isReal: true },
];

export const KINDS: Record<StageName, Kind> = {
  ...CONTROLS,
  logit_bias: { ...CONTROLS.logit_bias, parameters: BIAS },
};

export const STAGE_NAMES = Object.keys(KINDS) as StageName[];

export const isSelector = (stage: StageName): boolean => KINDS[stage].group === "select";

/** A stage with the values given, and its initial ones for the rest. */
export function link(stage: StageName, given: Record<string, number> = {}): Link {
  const entries = KINDS[stage].parameters.map(({ key, initial }) => [key, given[key] ?? initial]);
  return { stage, values: Object.fromEntries(entries) as Link["values"] };
}

/** The stage as the package takes it. */
export function toStage({ stage, values }: Link): Stage {
  if (stage === "logit_bias") {
    return { stage, bias: [[values.token as number, values.value as number]] };
  }
  return { stage, ...values } as Stage;
}
