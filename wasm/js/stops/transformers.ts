import { expected } from "../check.js";
import { Stops } from "./stops.js";

/**
 * A value for `stopping_criteria`. Each row of each generation has its own copy of `stops`, which
 * sees only generated tokens. The host's output still ends in the stop: `stops.cut()` removes it.
 */
export function stoppingCriteria(stops: Stops): never[] {
  if (!(stops instanceof Stops)) expected("stops", "a Stops", stops);
  // The host keeps one array of ids throughout a generation, and asks after each new token.
  const generations = new WeakMap<object, Stops[]>();
  const criterion = (inputIds: bigint[][]): boolean[] => {
    const rows = generations.get(inputIds) ?? inputIds.map(() => stops.clone());
    generations.set(inputIds, rows);
    return rows.map((own, row) => {
      own.push(inputIds[row]?.at(-1) as bigint);
      return own.matched !== undefined;
    });
  };
  // The host takes any list of functions, but its types ask for a class of its own.
  return [criterion as never];
}
