/** Chains and grammars to start from. */

import { JSON_GRAMMAR } from "picosampler/grammar";
import type { Notation } from "./settings.js";
import { link, type Link } from "./stages.js";

export const defaultChain = (): Link[] => [
  link("top_k"),
  link("top_p"),
  link("min_p"),
  link("temperature"),
  link("dist"),
];

const hot = () => link("temperature", { t: 2 });

export const CHAINS: Record<string, () => Link[]> = {
  "llama.cpp’s defaults": defaultChain,
  "The model as it is": () => [link("dist")],
  "Greedy, which loops": () => [link("greedy")],
  "Greedy, saved by DRY": () => [link("dry", { multiplier: 2 }), link("greedy")],
  "Too hot": () => [hot(), link("dist")],
  "Hot, but min-p first": () => [link("min_p", { p: 0.1 }), hot(), link("dist")],
  "Avoid the obvious": () => [link("min_p"), link("xtc", { probability: 1 }), link("dist")],
  "Steady surprise": () => [link("mirostat_v2", { tau: 3 })],
};

const RECORD = {
  type: "object",
  properties: {
    who: { enum: ["Emma", "Anne", "Mr. Darcy"] },
    age: { type: "integer", minimum: 16, maximum: 99 },
    said: { type: "string" },
  },
  required: ["who", "age", "said"],
  additionalProperties: false,
};

/** Without a notation, it is for the one in force. */
export const RULES: Record<string, [Notation | undefined, string]> = {
  "No rules": [undefined, ""],
  "Never the letter e": ["grammar", "root ::= [^eE]+"],
  "A reply": [
    "grammar",
    String.raw`root    ::= words "!\" cried " speaker "."
words   ::= (" " [a-zI]{1,9}){4,9}
speaker ::= "Emma" | "Mr. Darcy" | "Anne"`,
  ],
  "A record": [
    "grammar",
    String.raw`root ::= "{\"who\": \"" name "\", \"age\": " age "}"
name ::= [A-Z] [a-z]{2,9}
age  ::= [1-9] [0-9]`,
  ],
  "Any JSON": ["grammar", JSON_GRAMMAR],
  "A record, by its schema": ["schema", JSON.stringify(RECORD, null, 2)],
  "A date, by its pattern": ["pattern", String.raw` on the [12]\dth of (May|June), 18\d\d\.`],
};
