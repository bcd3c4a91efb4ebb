/** Everything that the user chooses, right or wrong, which is also what a link holds. */

import type { Entry } from "./entries.js";
import { defaultChain } from "./recipes.js";
import type { Link } from "./stages.js";

export const SOURCES = ["tiny", "recorded", "real"] as const;
export type Source = (typeof SOURCES)[number];

/** Each kind of weights, by transformers.js's name for it. */
export const WEIGHTS = {
  q8: { title: "8-bit", file: "onnx/model_quantized.onnx" },
  q4: { title: "4-bit", file: "onnx/model_q4.onnx" },
  fp32: { title: "float32", file: "onnx/model.onnx" },
};
export type Weights = keyof typeof WEIGHTS;

/** Which real model. */
export interface Named {
  hub: string;
  repository: string;
  /** The name of a folder, if the model came from one and not from the hub. */
  folder: string;
  weights: Weights;
}

/** The ways to constrain a text. Each has a text of its own in the settings, blank for none. */
export const NOTATIONS = ["grammar", "schema", "pattern"] as const;
export type Notation = (typeof NOTATIONS)[number];

export interface Settings extends Record<Notation, string> {
  source: Source;
  /** Which of the recorded rows. */
  row: number;
  real: Named;
  /** Whether the prompt is a user's message, for a model that has a chat template. */
  isChat: boolean;
  system: string;
  prompt: string;
  /** In decimal, since it may need 64 bits. */
  seed: string;
  /** The most tokens to write. */
  length: number;
  stops: Entry[];
  chain: Link[];
  /** The one in force. */
  notation: Notation;
  /** Whether a constrained text is steered to its end within `length`. */
  closes: boolean;
}

/** What the tiny model takes from the firmware. */
export type Opening = Pick<Settings, "prompt" | "seed" | "length">;

export const defaultSettings = (opening: Opening): Settings => ({
  source: "tiny",
  row: 0,
  real: {
    hub: "https://huggingface.co",
    repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
    folder: "",
    weights: "q8",
  },
  isChat: true,
  system: "",
  ...opening,
  stops: [],
  chain: defaultChain(),
  notation: "grammar",
  grammar: "",
  schema: "",
  pattern: "",
  closes: true,
});

/** What a view says of a change that it has made to the settings. */
export interface Edit {
  /** Changes in a row by one control are undone together. */
  control?: Element;
  /** What happened, if that is not plain to see. */
  news?: string;
  /** The position of a stage whose first effect should be charted. */
  spotlight?: number;
  /** Whether the text should be seen to come. */
  isPaced?: boolean;
}

export type OnEdit = (edit?: Edit) => void;
