/** The classes of `shared/`, which the grammar module and the schema module both have. */

import type * as Shared from "../../generated/schema.js";
import type { Speller } from "../stops/speller.js";
import { readTokenizer } from "./tokenizer.js";

export type Position = Shared.Position;
export type Table = Shared.Table;

/** A vocabulary's table, and the class of positions in the same module. */
export interface Engine {
  table: Table;
  Position: { load(compiled: Uint8Array, table: Table): Position };
}

/** It has a share in the table, and so outlives the table's owner. */
export function spellerOf(shared: Table): Speller {
  const table = shared.twin();
  let users = 1;
  const speller: Speller = {
    spell: (token) => table.name(token) ?? table.bytes(token),
    flush: () => new Uint8Array(),
    twin: () => (users++, speller),
    free() {
      if (!--users) table.free();
    },
  };
  return speller;
}

/**
 * Finds the engine for a tokenizer and its end tokens, in this module. A table takes a tenth of a
 * second to make, so each tokenizer keeps its own. A `Vocabulary` has one already.
 */
export function engines(
  Table: Pick<typeof Shared.Table, "from_tokenizer">,
  Position: Engine["Position"],
): (tokenizer: object, ends: number[]) => Engine {
  const made = new WeakMap<object, Record<string, Table>>();
  return (tokenizer, eos_token_id) => {
    if ("engine" in tokenizer) return (tokenizer.engine as () => Engine)();
    const byEnds = made.get(tokenizer) ?? {};
    made.set(tokenizer, byEnds);
    const make = () => Table.from_tokenizer(...readTokenizer(tokenizer, { eos_token_id }));
    return { Position, table: (byEnds[eos_token_id.join()] ??= make()) };
  };
}
