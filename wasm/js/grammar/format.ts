/** What a reply must look like, and how it is read. */

import type { Remark } from "../schema/remarks.js";
import type { Speller } from "../stops/speller.js";
import { type Position, spellerOf, type Table } from "./engine.js";
import { follow } from "./follow.js";

/** @internal The start of a grammar over a tokenizer, and that tokenizer's table. */
export type Opener = (tokenizer: object, ends: number[]) => Promise<[Position, Table]>;

/** @internal A grammar for one reply. A page without formats has none of its code. */
export interface Guide {
  position: Position;
  table: Table;
  follow: typeof follow;
  speller(): Speller;
  dispose(): void;
}

/** The `format` of a reply. One serves any model, and any number of calls. */
export class Format<Parsed extends object = object> {
  /** Reads a finished text. Throws `invalid_output`, with the text as its cause, if it cannot. */
  readonly parse: (text: string) => Promise<Parsed>;
  /** Where it allows less than its schema does, and what was ignored. A reply has them too. */
  readonly warnings: readonly Remark[];
  /** @internal Texts that `parse` looks for, which may be the names of special tokens. */
  tags: string[] = [];
  /** @internal The tools that it calls, for a chat template. */
  tools?: object[];
  readonly #open: Opener;

  /** @internal */
  constructor(open: Opener, parse: (text: string) => Promise<Parsed>, warnings: Remark[] = []) {
    [this.#open, this.parse, this.warnings] = [open, parse, warnings];
  }

  /** @internal */
  async guide(tokenizer: object, ends: number[]): Promise<Guide> {
    const [position, table] = await this.#open(tokenizer, ends);
    return {
      position,
      table,
      follow,
      speller: () => spellerOf(table),
      dispose: () => position.free(),
    };
  }
}
