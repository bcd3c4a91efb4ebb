/** JSON Schemas, patterns and tools as formats. The compiler has a module of its own. */

export type { CompiledFormat, JsonOptions } from "./compiled.js";
export { init } from "./load.js";
export { type Remark, SchemaError } from "./remarks.js";
export type { JsonSchema, StandardSchema } from "./source.js";
export { type Calls, type Tool, type ToolCall, type ToolOptions, tools } from "./tools.js";
export { type Answer, anyObject, choice, schema, type SchemaOptions } from "./values.js";
