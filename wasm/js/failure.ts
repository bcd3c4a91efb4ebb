import type { Fields } from "./check.js";
import { refuse } from "./error.js";
import { host } from "./host.js";
import { type Link, type Namer, title } from "./stages.js";
import type { ErrorCode } from "./types.js";

/** Takes the error that the core has just reported, if any. */
export function takeFailure(): string {
  const { failure } = host;
  host.failure = "";
  return failure;
}

/** The package's capacities are fixed. */
const RUST_ADVICE = /( or|;)( raise)? the history capacity|raise its LISTS capacity or /;

/**
 * Throws a reported error, blaming `option` unless the core names a stage. A place in the chain
 * gets the user's name for it.
 */
export function raise(failure: string, option: string, name?: Namer): void {
  if (!failure) return;
  const [code, parameter, message] = failure.split("|") as [ErrorCode, string, string];
  const [, stage = option, position, reason = message] =
    /^(\w+)(?: \(stage (\d+)\))?: (.*)/.exec(message) ?? [];
  if (name) option = position ? name(+position, parameter) : stage;
  refuse(option, reason.replace(RUST_ADVICE, ""), code);
}

/** {@link raise} for a step, whose options the core knows by the stages that they act through. */
export function raiseForCall(failure: string, chain: Link[], given: Fields): void {
  raise(
    given.mask ? failure : failure.replace("|mask: ", "|allow: "),
    failure.startsWith("invalid_config") ? "with" : failure.includes("draft") ? "draft" : "logits",
    (position) => title(chain[position]).replace("dynamic_temperature", "temperature"),
  );
}
