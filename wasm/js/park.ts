/** The key of a method that only the adapters call. `adapters/parking.ts` says why. */
export const PARK = Symbol();
