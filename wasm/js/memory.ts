/** Scratch in the module's memory, and the lists that a call writes there. */

import { allocate, release } from "./blocks.js";
import * as check from "./check.js";
import { heap } from "./host.js";

/** An address and a count of items, as `List` in `src/memory.rs`. */
export type List = [address: number, length: number];

/** The blocks of the running calls. Calls nest, so this is a stack. */
const scratch: [address: number, bytes: number][] = [];

/** Runs `work`, and then releases what it reserved. */
export function withScratch<T>(work: () => T): T {
  const depth = scratch.length;
  try {
    return work();
  } finally {
    while (scratch.length > depth) release(...(scratch.pop() as List));
  }
}

export function reserve(bytes: number): number {
  const address = allocate(bytes);
  scratch.push([address, bytes]);
  return address;
}

const PAGE = 4096;

/**
 * Room for a copy of a large array. On an AMD EPYC, a copy takes 15 times as long if it lands
 * just past its source's place in a page. Large buffers start near a page, so this lands mid-way.
 */
function reserveApart(bytes: number, sourceOffset: number): number {
  const block = reserve(bytes + PAGE);
  return block + ((sourceOffset + PAGE / 2 - block) & (PAGE - 16));
}

/** Copies an array to scratch, unless it lies in the module's memory already. */
export function put(array: ArrayBufferView & ArrayLike<number>, length = array.length): List {
  const { buffer, byteOffset, byteLength } = array;
  if (buffer === heap()) return [byteOffset, length];
  const address = byteLength > PAGE ? reserveApart(byteLength, byteOffset) : reserve(byteLength);
  // A detached buffer has no length, and cannot be viewed.
  if (length) new Uint8Array(heap()).set(new Uint8Array(buffer, byteOffset, byteLength), address);
  return [address, length];
}

/** Writes a structure of `f64` fields, and returns its address. */
export function putNumbers(numbers: number[]): number {
  const address = reserve(8 * numbers.length);
  new Float64Array(heap(), address, numbers.length).set(numbers);
  return address;
}

export const putRecords = (records: number[][]): List => [
  putNumbers(records.flat()),
  records.length,
];

export function putBias(bias: unknown, option: string): List {
  const pairs = check.bias(bias, option);
  return put(check.records(pairs), pairs.length);
}

export const putBreakers = (breakers: unknown, option: string): List =>
  putRecords(check.list(breakers, option, (breaker) => put(check.tokens(breaker, option))));
