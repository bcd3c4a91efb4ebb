/** The format of text with tool calls in it. */

import * as wasm from "../../generated/schema.js";
import * as check from "../check.js";
import { text } from "../handle.js";
import {
  compile,
  type CompiledFormat,
  JSON_OPTIONS,
  type JsonOptions,
  jsonOptions,
} from "./compiled.js";
import * as source from "./source.js";

export interface ToolFunction {
  readonly name: string;
  readonly description?: string;
  /** The arguments' JSON Schema or Standard JSON Schema. Without one, it takes none. */
  readonly parameters?: object | null;
}

/** An OpenAI-style tool, bare or under `function`. */
export type Tool = ToolFunction | { readonly type?: string; readonly function: ToolFunction };

/** A call of one of these tools. Its `name` narrows the type of its `arguments`. */
export type ToolCall<Of = Tool> = Of extends { readonly function: infer Bare }
  ? ToolCall<Bare>
  : Of extends {
        readonly name: infer Name;
        readonly parameters: source.StandardSchema<infer Value>;
      }
    ? { name: Name; arguments: Value }
    : Of extends { readonly name: infer Name }
      ? { name: Name; arguments: Record<string, unknown> }
      : never;

export interface ToolOptions extends JsonOptions {
  /** The tags around a call: `<tool_call>` and `</tool_call>` by default. `end` may be empty. */
  begin?: string;
  end?: string;
  /** Whether the text must be calls and nothing else. */
  required?: boolean;
  /** Whether there may be several calls, as by default. If not, the text ends with the first. */
  parallel?: boolean;
}

export interface Calls<Call = ToolCall> {
  tool_calls: Call[];
  /** The text outside the calls. */
  content: string;
}

/** Where the JSON object that starts at or after `from` ends. A tag may lie inside its strings. */
function endOfObject(whole: string, from: number): number {
  const marks = /\\.|["{}]/g;
  marks.lastIndex = from;
  let [depth, isInString] = [0, false];
  for (let mark; (mark = marks.exec(whole)?.[0]);) {
    if (mark === '"') isInString = !isInString;
    else if (!isInString && !(depth += mark === "{" ? 1 : -1)) return marks.lastIndex;
  }
  return whole.length;
}

async function readCalls(
  whole: string,
  begin: string,
  end: string,
  schemas: Map<unknown, unknown>,
) {
  const found: Calls = { tool_calls: [], content: "" };
  let rest = whole;
  for (let at; rest.trim() && (at = rest.indexOf(begin)) >= 0;) {
    const from = at + begin.length;
    const to = endOfObject(rest, from);
    const call = Object(source.parseJson(rest.slice(from, to), whole)) as ToolCall;
    if (!schemas.has(call.name)) throw source.invalid("a call names none of the tools", whole);
    const values = await source.validated(schemas.get(call.name), call.arguments, whole);
    found.tool_calls.push({ name: call.name, arguments: values as Record<string, unknown> });
    found.content += rest.slice(0, at);
    const tagAt = rest.indexOf(end, to);
    if (tagAt < 0) throw source.invalid(`a call has no ${end}`, whole);
    rest = rest.slice(tagAt + end.length);
  }
  found.content += rest;
  return found;
}

/** The other names of `parameters`: Anthropic's and MCP's. */
type Spelt = ToolFunction & { input_schema?: object; inputSchema?: object };

/**
 * Free text with calls in it, each `{"name": …, "arguments": …}` between two tags. The name picks
 * the arguments' schema. `generate` also shows the tools to the model's chat template.
 */
export async function tools<const Of extends Tool>(
  list: readonly Of[],
  options: ToolOptions = {},
): Promise<CompiledFormat<Calls<ToolCall<Of>>>> {
  const known = [...JSON_OPTIONS, "begin", "end", "required", "parallel"];
  const given = check.fields(options, "options", known);
  const { begin = "<tool_call>", end = "</tool_call>", required = false, parallel = true } = given;
  const tags = [text(begin, "begin"), text(end, "end")] as [string, string];
  const flags = [check.flag(required, "required"), check.flag(parallel, "parallel")] as const;
  const schemas = new Map<unknown, unknown>();
  const described = check.list(list, "tools", (item, index) => {
    const tool = Object((Object(item) as { function?: unknown }).function ?? item) as Spelt;
    const { name, description } = tool;
    const schema = tool.parameters ?? tool.input_schema ?? tool.inputSchema;
    schemas.set(name, schema);
    const parameters = schema ? source.plain(schema, `tools[${index}].parameters`) : undefined;
    return { type: "function", function: { name, description, parameters } };
  });
  const [json, settings] = [source.toJson(described), jsonOptions(given, false)];
  const format = await compile(
    () => wasm.tools(json, ...tags, ...flags, ...settings),
    (whole) => readCalls(whole, ...tags, schemas),
    tags,
  );
  format.tools = JSON.parse(json) as object[];
  return format as CompiledFormat<Calls<ToolCall<Of>>>;
}
