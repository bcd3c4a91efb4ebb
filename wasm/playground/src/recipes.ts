/** Chains and grammars to start from. */

import { JSON_GRAMMAR } from "picosampler/grammar";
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

export const GRAMMARS: Record<string, string> = {
  "No grammar": "",
  "Never the letter e": "root ::= [^eE]+",
  "A reply": String.raw`root    ::= words "!\" cried " speaker "."
words   ::= (" " [a-zI]{1,9}){4,9}
speaker ::= "Emma" | "Mr. Darcy" | "Anne"`,
  "A record": String.raw`root ::= "{\"who\": \"" name "\", \"age\": " age "}"
name ::= [A-Z] [a-z]{2,9}
age  ::= [1-9] [0-9]`,
  "Any JSON": JSON_GRAMMAR,
};
