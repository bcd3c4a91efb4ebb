/**
 * transformers.js never says that a generation has ended, and a module's memory is collected only
 * when the event loop turns. So each new generation parks what the earlier ones hold there: that
 * becomes a few bytes of JavaScript's, and returns if its generation goes on.
 */

import { PARK } from "../park.js";

export interface Parkable {
  [PARK](): void;
}

export class Lot {
  readonly #awake = new Set<Parkable>();

  /** Notes that `item` is in a module's memory. */
  use<Item extends Parkable>(item: Item): Item {
    this.#awake.add(item);
    return item;
  }

  parkAll(): void {
    for (const item of this.#awake) item[PARK]();
    this.#awake.clear();
  }
}
