/** Formats whose text is one value. */

import * as wasm from "../../generated/schema.js";
import * as check from "../check.js";
import { refuse } from "../error.js";
import { text } from "../handle.js";
import {
  compile,
  type CompiledFormat,
  JSON_OPTIONS,
  type JsonOptions,
  jsonOptions,
} from "./compiled.js";
import * as source from "./source.js";

export interface SchemaOptions extends JsonOptions {
  /** A tag such as `</think>`. The model writes freely up to it, and then the value. */
  after?: string;
}

export interface Answer<Value> {
  value: Value;
  /** With `after`, the text before that tag. */
  reasoning?: string;
}

type Compiling<Value> = Promise<CompiledFormat<Answer<Value>>>;

const asItIs = (value: string) => ({ value });

/** Texts that a pattern matches as a whole. */
export function schema(pattern: RegExp): Compiling<string>;
/**
 * JSON that is valid under a schema. A Standard JSON Schema, such as Zod 4's, also parses the value
 * and gives its type. For a plain JSON Schema, name the type if you know it: `schema<Pet>(…)`.
 */
export function schema<Value = unknown>(
  json: source.StandardSchema<Value> | source.JsonSchema,
  options?: SchemaOptions,
): Compiling<Value>;
export async function schema(from: unknown, options: SchemaOptions = {}): Compiling<unknown> {
  const given = check.fields(options, "options", [...JSON_OPTIONS, "after"]);
  if (check.typeName(from) === "RegExp") {
    for (const option in given) refuse(option, "a pattern takes no options");
    const { source, flags } = from as RegExp;
    return compile(() => wasm.pattern(source, flags), asItIs);
  }
  const json = typeof from === "string" ? from : source.toJson(source.plain(from, "schema"));
  const tag = given.after === undefined ? undefined : text(given.after, "after");
  const settings = jsonOptions(given, !source.standardOf(from));
  const read = (json: string, whole: string) =>
    source.validated(from, source.parseJson(json, whole), whole);
  return compile(
    () => wasm.schema(json, tag, ...settings),
    async (whole) => {
      if (tag === undefined) return { value: await read(whole, whole) };
      const at = whole.indexOf(tag);
      if (at < 0) throw source.invalid(`the text has no ${tag}`, whole);
      const value = await read(whole.slice(at + tag.length), whole);
      return { value, reasoning: whole.slice(0, at) };
    },
    tag === undefined ? [] : [tag],
  );
}

/** Any JSON object. */
export const anyObject = (options?: SchemaOptions): Compiling<Record<string, unknown>> =>
  schema({ type: "object" }, options);

/** One of the texts, with no quotes. */
export async function choice<const Text extends string>(texts: readonly Text[]): Compiling<Text> {
  const all = check.list(texts, "texts", (item) => text(item, "texts"));
  const lengths = Uint32Array.from(all, (item) => new TextEncoder().encode(item).length);
  return compile(() => wasm.choice(all.join(""), lengths), asItIs) as Compiling<Text>;
}
