/** The settings as they were after each edit. */

import type { Settings } from "./settings.js";

const MAX_STEPS = 200;

export class Undo {
  readonly #states: Settings[] = [];
  #at = -1;
  #control?: Element;

  /** Successive edits by one control make one step. */
  record(settings: Settings, control?: Element): void {
    if (JSON.stringify(settings) === JSON.stringify(this.#states[this.#at])) return;
    if (!control || control !== this.#control) this.#at++;
    this.#control = control;
    this.#states.splice(this.#at, Infinity, structuredClone(settings));
    if (this.#states.length > MAX_STEPS) this.#at -= this.#states.splice(0, 1).length;
  }

  /** Whether there is a step back (−1) or forwards (1). */
  has(step: -1 | 1): boolean {
    return this.#at + step in this.#states;
  }

  take(step: -1 | 1): Settings | undefined {
    if (!this.has(step)) return undefined;
    this.#control = undefined;
    return structuredClone(this.#states[(this.#at += step)]);
  }
}
