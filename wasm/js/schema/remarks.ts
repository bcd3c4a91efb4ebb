import { SamplerError } from "../error.js";

/** Something to know about a place in a schema. */
export interface Remark {
  /** A JSON pointer, which is empty for the whole. */
  pointer: string;
  message: string;
}

/** A schema, pattern or tool that is refused. Its `code` is `invalid_schema`. */
export class SchemaError extends SamplerError {
  override name = "SchemaError";

  constructor(
    /** The JSON pointer of the keyword at fault, which is empty for the whole. */
    readonly pointer: string,
    /** What is wrong and what to change, without the place that `message` starts with. */
    readonly reason: string,
  ) {
    super("invalid_schema", "schema", pointer ? `${pointer}: ${reason}` : reason);
  }
}

/** @internal What the module has said during the running call. */
export const remarks: Remark[] = [];

/** @internal The module calls this. */
export function remark(pointer: string, message: string): void {
  remarks.push({ pointer, message });
}
