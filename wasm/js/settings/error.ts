import { SamplerError } from "../error.js";

/** Refused settings. Its `code` is `invalid_config`, and `option` is the key as they spell it. */
export class SettingsError extends SamplerError {
  override name = "SettingsError";

  constructor(
    option: string | undefined,
    message: string,
    /** Whether the settings could be of two dialects that give different chains. */
    readonly needsDialect = false,
  ) {
    super("invalid_config", undefined, needsDialect ? `${message}; give a dialect` : message);
    this.option = option;
  }
}

/** The module calls this. */
export const failure = (...fault: ConstructorParameters<typeof SettingsError>): Error =>
  new SettingsError(...fault);
