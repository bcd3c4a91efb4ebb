import { Position, Table } from "../../generated/grammar.js";
import { text } from "../handle.js";
import { engines } from "./engine.js";
import { Format, type Opener } from "./format.js";
import { type GrammarOptions, startOf } from "./grammar.js";
import { init } from "./load.js";

const engineOf = /* @__PURE__ */ engines(Table, Position);

/** The format of a grammar in GBNF. Its faults are found when a call uses it. */
export function gbnf(grammar: string, options: GrammarOptions = {}): Format {
  const source = text(grammar, "grammar");
  const open: Opener = async (tokenizer, ends) => {
    await init();
    const table = engineOf(tokenizer, ends).table as Table;
    return [startOf(source, table, options), table];
  };
  return new Format(open, () => Promise.resolve({}));
}
