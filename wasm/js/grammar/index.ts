/** Grammars and stop strings. They have a module of their own, which nothing else loads. */

export { GrammarError } from "./error.js";
export { Grammar, type GrammarOptions, JSON_GRAMMAR } from "./grammar.js";
export { init } from "./load.js";
export { type Stop, type StopOptions, Stops } from "./stops.js";
export { constrain, type ConstrainedStep, stoppingCriteria } from "./transformers.js";
export { type TokenizerOptions, Vocabulary, type VocabularyOptions } from "./vocabulary.js";
