import { SamplerError } from "../error.js";
import type { ErrorCode } from "../types.js";

/** A fault in a grammar's text. Its `code` is `invalid_grammar`. */
export class GrammarError extends SamplerError {
  override name = "GrammarError";

  constructor(
    /** What is wrong and what to change, without the place that `message` starts with. */
    readonly reason: string,
    /** From 1. */
    readonly line: number,
    /** In characters, from 1. */
    readonly column: number,
    /** The same place as an index into the string, as `setSelectionRange` takes it. */
    readonly offset: number,
  ) {
    super("invalid_grammar", "grammar", `line ${line}, column ${column}: ${reason}`);
  }
}

// The module calls these two.

export const failure = (code: ErrorCode, option: string, reason: string): Error =>
  new SamplerError(code, option, reason);

export const syntaxFailure = (...place: ConstructorParameters<typeof GrammarError>): Error =>
  new GrammarError(...place);
