import { expected } from "./check.js";
import { refuse } from "./error.js";

interface Freeable {
  free(): void;
}

const objects = new WeakMap<object, Freeable>();

/** The owner of an object in a module's memory. */
export class Handle implements Disposable {
  /** Frees the memory now, rather than when this is garbage. What was made from it stays good. */
  dispose(): void {
    objects.get(this)?.free();
    objects.delete(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

export function own<Owner extends Handle>(owner: Owner, object: Freeable): Owner {
  objects.set(owner, object);
  return owner;
}

/** The object that `owner` has. */
export function objectOf(owner: Handle): Freeable {
  return objects.get(owner) ?? refuse("", "this object has been disposed of", "disposed");
}

/** A second owner of the same class, made without its constructor. */
export const ownTwin = <Owner extends Handle>(owner: Owner, twin: Freeable): Owner =>
  own(Object.create(Object.getPrototypeOf(owner) as object) as Owner, twin);

export const text = (value: unknown, option: string): string =>
  typeof value === "string" ? value : expected(option, "a string", value);
