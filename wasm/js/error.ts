import type { ErrorCode } from "./types.js";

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
