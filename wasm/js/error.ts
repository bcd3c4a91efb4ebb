/// <reference lib="es2022" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />

import type { ErrorCode } from "./types.js";

// Engines without `using` lack the symbol. This is the one that transpilers fall back on. It is
// set here, as every class needs this file, and bundlers drop one that is imported for nothing.
(Symbol as { dispose?: symbol }).dispose ??= Symbol.for("Symbol.dispose");

/** A refused call. The sampler is as it was before the call. */
export class SamplerError extends Error {
  override name = "SamplerError";
  declare code: ErrorCode;
  /** The option or argument at fault, such as `top_p` or `chain[2].k`. */
  declare option: string | undefined;

  constructor(code: ErrorCode, option: string | undefined, reason: string, options?: ErrorOptions) {
    super(option ? `${option}: ${reason}` : reason, options);
    this.code = code;
    this.option = option || undefined;
  }
}

export function refuse(
  option: string | undefined,
  reason: string,
  code: ErrorCode = "invalid_request",
): never {
  throw new SamplerError(code, option, reason);
}
