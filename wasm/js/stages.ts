/** Stages, from their objects to the records of `src/chain.rs`. */

import * as check from "./check.js";
import { refuse } from "./error.js";
import { MOST_PARAMETERS, ROWS } from "./generated/table.js";
import { SHAPES } from "./lists.js";
import type { Shape } from "./words.js";

/** A stage's fields, all of them known and with the defaults filled in. */
export type Link = check.Fields & { stage: string };

/** What JavaScript keeps of a sampler's configuration. */
export interface Setup {
  chain: Link[];
  /** The custom stages, which the core knows by their places in this list. */
  customs: Link[];
  /** A stage for a restored bias list, if the chain has none to hold it. */
  looseBias?: Link;
}

/** What the user calls a parameter of the stage at a position, or that stage itself. */
export type Namer = (position: number, parameter?: string) => string;

/** A parameter of a stage. `option` is empty if none sets it; without a `fallback` it is required. */
export type Parameter = [
  key: string,
  /** One of `real`, `count`, `limit` and `window`, or a list's shape. */
  kind: string,
  option: string,
  fallback?: unknown,
  /** Only a list has one. */
  code?: number,
];

/** A row of the core's table. Its parameters are in the order of saved state, lists last. */
export type Row = [code: number, parameters: Parameter[], isSelector?: true];

/** In the order in which options run them. */
export const NAMES = Object.keys(ROWS);

/** Ends the refusal of a name that a later stage may have. `full.ts` empties it. */
export const more = { hint: ', or import "picosampler/full" for more' };

export const codeOf = (stage: string): number => (ROWS[stage] as Row)[0];
export const parametersOf = (stage: string): Parameter[] => (ROWS[stage] as Row)[1];
export const isSelector = (stage: string): boolean => !!ROWS[stage]?.[2];

/** A stage with its defaults. */
export function blank(stage: string): Link {
  const link: Link = { stage };
  for (const [key, , , fallback] of parametersOf(stage)) link[key] = fallback;
  return link;
}

export const isCustom = (link: Link): boolean => link.stage.startsWith("custom");

/** A list of a stage. `name` is the one that it has in saved state. */
type Listed = [name: number, link: Link, key: string, shape: Shape, position: number];

export function listsOf(chain: Link[]): Listed[] {
  const counts: number[] = [];
  return chain.flatMap((link, position) =>
    parametersOf(link.stage).flatMap(([key, kind, , , code]): Listed[] => {
      if (code === undefined) return [];
      // Each bias and each DRY stage has a list of its own; the other stages share theirs.
      const nth = code % 128 ? 0 : (counts[code] = (counts[code] ?? -1) + 1);
      return [[code + nth, link, key, SHAPES[kind] as Shape, position]];
    }),
  );
}

/**
 * A checked stage as plain JSON, sharing no list with `link`. Custom ones stay as they are, since
 * they may have state.
 */
export function copyLink(link: Link): Link {
  if (isCustom(link)) return link;
  const copy = { ...link };
  for (const key in copy) if (typeof copy[key] === "bigint") copy[key] = Number(copy[key]);
  for (const [, , key, shape] of listsOf([link])) copy[key] = shape.entries(link[key], "");
  return copy;
}

/** What traces and errors call a stage. Before the first one there is the input. */
export const title = (link?: Link) => (link?.name ?? link?.stage ?? "input") as string;

export const path =
  (option: string): Namer =>
  (position, parameter) =>
    `${option}[${position}]${parameter ? "." + parameter : ""}`;

/** Copies a chain's stages. Custom ones are kept as they are, since they may have state. */
export function readChain(chain: unknown, option: string): Link[] {
  return check.list(chain, option, (item, position) => {
    const [link, name] = [item as Link | null, path(option)(position)];
    if (!link || !NAMES.includes(link.stage)) {
      refuse(`${name}.stage`, `unknown stage; use ${NAMES.join(", ")}${more.hint}`);
    }
    if (!isCustom(link)) {
      const defaults = blank(link.stage);
      return { ...defaults, ...check.fields(link, name, Object.keys(defaults), `${name}.`) };
    }
    if (typeof title(link) !== "string") check.expected(`${name}.name`, "a string", link.name);
    const needed = link.stage !== "custom" ? "select" : link.decide ? "decide" : "adjust";
    check.callable(link[needed], `${name}.${needed}`);
    return link;
  });
}

export function encode(chain: Link[], name: Namer): number[][] {
  let slot = 0;
  return chain.map((link, position) => {
    const record = [codeOf(link.stage), slot, ...Array<number>(MOST_PARAMETERS - 1).fill(0)];
    if (isCustom(link)) return (slot++, record);
    parametersOf(link.stage).forEach(([key, kind], index) => {
      const value = link[key];
      if (SHAPES[kind]) return;
      record[index + 1] =
        kind === "window" && (value === "all" || value === -1)
          ? check.MAX_U32
          : kind === "limit" && value === -1
            ? 0
            : (kind === "real" ? check.real : check.whole)(value, name(position, key));
    });
    return record;
  });
}
