import { Position, Table } from "../../generated/schema.js";
import { type Fields, flag, whole } from "../check.js";
import { engines } from "../grammar/engine.js";
import { Format, type Opener } from "../grammar/format.js";
import { init } from "./load.js";
import { type Remark, remarks, SchemaError } from "./remarks.js";

export interface JsonOptions {
  /** The most blanks in a row between two of JSON's tokens: 32 by default, and 0 for compact JSON. */
  whitespace?: number;
  /**
   * Whether an object with `properties` may have other keys, where its schema is silent on them. By
   * default it may in a JSON Schema, but not in a Standard Schema or a tool's arguments.
   */
  undeclared_keys?: boolean;
  /** Allows every multiple of a `multipleOf` like 0.01, also those that float division rejects. */
  decimal_multiples?: boolean;
}

export const JSON_OPTIONS = ["whitespace", "undeclared_keys", "decimal_multiples"];

/** The module's last three arguments. */
export function jsonOptions(given: Fields, isOpen: boolean) {
  const { whitespace, undeclared_keys = isOpen, decimal_multiples = false } = given;
  return [
    whitespace === undefined ? whitespace : whole(whitespace, "whitespace", 255),
    flag(undeclared_keys, "undeclared_keys"),
    flag(decimal_multiples, "decimal_multiples"),
  ] as const;
}

const engineOf = /* @__PURE__ */ engines(Table, Position);

/** A format that was compiled ahead. `new Grammar(format, vocabulary)` takes it too. */
export class CompiledFormat<Parsed extends object = object> extends Format<Parsed> {
  /** The grammar's table, as Rust and C read it. */
  readonly table: Uint8Array;

  /** @internal */
  constructor(table: Uint8Array, warnings: Remark[], parse: (text: string) => Promise<Parsed>) {
    const open: Opener = (tokenizer, ends) => {
      const engine = engineOf(tokenizer, ends);
      return Promise.resolve([engine.Position.load(table, engine.table), engine.table]);
    };
    super(open, parse, warnings);
    this.table = table;
  }
}

/** Runs one of the module's functions. */
export async function compile<Parsed extends object>(
  run: () => Uint8Array | undefined,
  parse: (text: string) => Parsed | Promise<Parsed>,
  tags: string[] = [],
): Promise<CompiledFormat<Parsed>> {
  await init();
  const [table, said] = [run(), remarks.splice(0)];
  const { pointer, message } = said[0] ?? { pointer: "", message: "" };
  if (!table) throw new SchemaError(pointer, message);
  return Object.assign(new CompiledFormat(table, said, async (text) => parse(text)), { tags });
}
