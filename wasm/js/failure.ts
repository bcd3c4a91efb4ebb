import { refuse } from "./error.js";
import { host } from "./host.js";
import type { Namer } from "./stages.js";
import type { ErrorCode } from "./types.js";

/** Takes the error that the core has just reported, if any. */
export function takeFailure(): string {
  const { failure } = host;
  host.failure = "";
  return failure;
}

/** Throws a reported error. One that has a place in the chain is given the user's name for it. */
export function raise(failure: string, name: Namer | string): void {
  if (!failure) return;
  const [code, parameter, message] = failure.split("|") as [ErrorCode, string, string];
  const [, stage, position, reason = message] =
    /^(\w+)(?: \(stage (\d+)\))?: (.*)/.exec(message) ?? [];
  const option =
    typeof name === "string" ? name : position && parameter ? name(+position, parameter) : stage;
  refuse(option, reason, code);
}
