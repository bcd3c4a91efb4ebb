import { allocate, release } from "./blocks.js";
import { expected, whole } from "./check.js";
import { refuse } from "./error.js";
import { heap, host, wasm } from "./host.js";
import { FORMATS } from "./logits.js";
import type { LogitsArray } from "./types.js";

export interface ArrayType<T> {
  new (length: number): T;
  new (buffer: ArrayBuffer, offset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/**
 * A row of logits in the module's own memory, which a sampler reads without a copy. It starts as
 * zeros, and lives until it is disposed of.
 */
export class LogitsBuffer<T extends LogitsArray = Float32Array> {
  readonly #type: ArrayType<T>;
  readonly #length: number;
  readonly #bytes: number;
  #address: number;

  constructor(length: number, type = Float32Array as unknown as ArrayType<T>) {
    if (!FORMATS.has((type as { name?: string } | null)?.name)) {
      expected("type", "the class of an array of logits", type);
    }
    this.#type = type;
    this.#length = whole(length, "length", 2 ** 24, 1);
    this.#bytes = this.#length * type.BYTES_PER_ELEMENT;
    this.#address = allocate(this.#bytes);
    new Uint8Array(heap(), this.#address, this.#bytes).fill(0);
  }

  /**
   * The logits, to fill. Read this anew for each use: any call into the package
   * may grow the memory, which keeps the values but empties the arrays handed out before.
   */
  get array(): T {
    if (!this.#address) refuse("", "the buffer has been disposed of", "disposed");
    return new this.#type(heap(), this.#address, this.#length);
  }

  dispose(): void {
    if (!this.#address) return;
    if (host.lent) refuse("", "a callback cannot dispose of a buffer");
    release(this.#address, this.#bytes);
    this.#address = 0;
    // Empties the arrays handed out, so that none can write to the block's next owner.
    wasm.memory.grow(0);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
