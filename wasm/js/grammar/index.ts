/** Grammars, in a module of their own. Stops are here too, as well as in `picosampler/stops`. */

export { GrammarError } from "./error.js";
export type { Format } from "./format.js";
export { gbnf } from "./gbnf.js";
export { Grammar, type GrammarOptions, JSON_GRAMMAR } from "./grammar.js";
export { init } from "./load.js";
export { type Stop, type StopOptions, stoppingCriteria, Stops } from "../stops/index.js";
export { constrain, type ConstrainedStep } from "./transformers.js";
export { type TokenizerOptions, Vocabulary, type VocabularyOptions } from "./vocabulary.js";
