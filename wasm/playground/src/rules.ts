/** A grammar, schema or pattern that the text must satisfy. */

import { SamplerError } from "picosampler";
import { Grammar, GrammarError, type Vocabulary } from "picosampler/grammar";
import { type CompiledFormat, schema } from "picosampler/schema";
import { Problem, reasonOf } from "./problem.js";
import type { Notation, Settings } from "./settings.js";

const MAX_CHARACTERS = 20_000;

/** A small model spends its tokens on blanks and keys of its own, if it may. */
export const SPELLING = { whitespace: 1, undeclared_keys: false };

export interface Rules {
  notation: Notation;
  text: string;
  /** Where the rules allow less than the text says. */
  warnings: string[];
  /** The tokens, the end included, within which the text must be complete. */
  limit?: number;
  /** At the start of a text. */
  newGrammar(): Grammar;
}

function asProblem(error: unknown, notation: Notation): unknown {
  // From `new RegExp`, which puts the whole pattern before its reason.
  if (error instanceof SyntaxError) {
    return new Problem(
      "grammar",
      `It is no regular expression: ${error.message.split(": ").at(-1)}.`,
    );
  }
  if (!(error instanceof SamplerError)) return error;
  if (error.code === "limit_too_small") {
    const needed = /\d+$/.exec(error.message)?.[0];
    const advice = `${needed ? `Raise Tokens to ${needed}, or untick` : "Untick"} “Finish within the token limit”.`;
    return new Problem("length", `So few tokens may not satisfy the ${notation}. ${advice}`);
  }
  const offset = error instanceof GrammarError ? error.offset : undefined;
  return new Problem("grammar", reasonOf(error), offset);
}

/** The last schema or pattern. A slider should not have it compiled again. */
let compiled: { key: string; format: CompiledFormat } | undefined;

async function formatOf(notation: Notation, text: string): Promise<CompiledFormat | undefined> {
  if (notation === "grammar") return undefined;
  const key = notation + text;
  if (compiled?.key === key) return compiled.format;
  const format = await (notation === "schema" ? schema(text, SPELLING) : schema(new RegExp(text)));
  compiled = { key, format };
  return format;
}

/** None if the text in force is blank. Throws if it is at fault. */
export async function compile(
  settings: Settings,
  vocabulary: Vocabulary,
  limit?: number,
): Promise<Rules | undefined> {
  const { notation } = settings;
  const text = settings[notation];
  if (!text.trim()) return undefined;
  if (text.length > MAX_CHARACTERS) {
    throw new Problem("grammar", `The ${notation} must have at most ${MAX_CHARACTERS} characters.`);
  }
  try {
    const format = await formatOf(notation, text);
    const newGrammar = () => {
      const grammar = new Grammar(format ?? text, vocabulary);
      grammar.setLimit(limit);
      return grammar;
    };
    newGrammar().dispose();
    const warnings = (format?.warnings ?? []).map(
      ({ pointer, message }) => (pointer ? `${pointer}: ` : "") + message,
    );
    return { notation, text, warnings, limit, newGrammar };
  } catch (error) {
    throw asProblem(error, notation);
  }
}
