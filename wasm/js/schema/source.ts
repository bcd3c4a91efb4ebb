/** From the schemas that users have to JSON text, and from a model's text to their values. */

import { expected, typeName } from "../check.js";
import { SamplerError } from "../error.js";
import { SchemaError } from "./remarks.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

interface Verdict {
  readonly value?: unknown;
  readonly issues?: readonly Issue[] | undefined;
}

/** A Standard JSON Schema, as those of Zod 4 and ArkType are. */
export interface StandardSchema<Value = unknown> {
  readonly "~standard": {
    readonly types?: { readonly output: Value } | undefined;
    readonly jsonSchema: { readonly input: (options: { target: "draft-2020-12" }) => unknown };
    readonly validate?: (value: unknown) => Verdict | Promise<Verdict>;
  };
}

/** A JSON Schema, parsed or as text. */
export type JsonSchema = object | boolean | string;

/** What `z.toJSONSchema` gives has this key too, hidden. That is plain data, and may be edited. */
export function standardOf(schema: unknown) {
  const object = Object(schema) as Partial<StandardSchema>;
  const isData = Object.getPrototypeOf(object) === Object.prototype;
  return (isData ? { ...object } : object)["~standard"];
}

/** A schema as plain data. The model writes a Standard Schema's input, before any transform. */
export function plain(schema: unknown, option: string): unknown {
  const standard = standardOf(schema);
  if (!standard) {
    const isSchema = typeof schema === "boolean" || typeName(schema) === "Object";
    return isSchema ? schema : expected(option, "a JSON Schema or a Standard JSON Schema", schema);
  }
  if (!("jsonSchema" in (standard as object))) {
    throw new SchemaError("", "it gives no JSON Schema; use Zod 4.2 or later, or convert it first");
  }
  try {
    return standard.jsonSchema.input({ target: "draft-2020-12" });
  } catch (cause) {
    throw new SchemaError("", `it has no JSON Schema (${String(cause)})`);
  }
}

/** Refuses what `JSON.stringify` would change or leave out. */
function lossless(key: string, value: unknown): unknown {
  const isPlain = /^(Object|Array|String|Boolean|Null|Undefined)$/.test(typeName(value));
  if (isPlain ? !standardOf(value) : Number.isFinite(value)) return value;
  throw new Error(`"${key}" is ${isPlain ? "a Standard Schema" : `a ${typeName(value)}`}`);
}

export function toJson(data: unknown): string {
  try {
    return JSON.stringify(data, lossless);
  } catch (cause) {
    throw new SchemaError("", `it must be plain JSON (${String(cause)})`);
  }
}

export function invalid(reason: string, text: string): SamplerError {
  return new SamplerError("invalid_output", "format", reason, { cause: text });
}

export function parseJson(json: string, text: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw invalid("the text is not whole JSON", text);
  }
}

/** Applies a Standard Schema's defaults and transforms, and checks that no grammar can follow. */
export async function validated(schema: unknown, value: unknown, text: string): Promise<unknown> {
  const verdict = (await standardOf(schema)?.validate?.(value)) ?? { value };
  const [issue] = verdict.issues ?? [];
  if (!issue) return verdict.value;
  const path = (issue.path ?? []).map((it) => `/${String(typeof it === "object" ? it.key : it)}`);
  throw invalid(
    `the value fails the schema's own check at "${path.join("")}": ${issue.message}`,
    text,
  );
}
