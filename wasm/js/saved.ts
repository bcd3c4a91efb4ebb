/** Reading back what JavaScript keeps of a sampler from its saved state (docs/saved-state.md). */

import { refuse } from "./error.js";
import { blank, codeOf, type Link, listsOf, NAMES, parametersOf, type Setup } from "./stages.js";

const SEED_AT = 16;
const CHAIN_AT = 76;

/** The shortest decimal that gives the same float32, so 0.9 rather than 0.899999976. */
function tidy(value: number, digits = 1): number {
  const short = +value.toPrecision(digits);
  return Math.fround(short) === value ? short : tidy(value, digits + 1);
}

export const readSeed = (saved: DataView): bigint => saved.getBigUint64(SEED_AT, true);

/** Reads bytes that the core has accepted. Functions are not saved, so they come from `old`. */
export function readSetup(saved: DataView, old: Setup): Setup {
  let at = CHAIN_AT;
  const word = () => saved.getUint32((at += 4) - 4, true);
  const real = () => tidy(saved.getFloat32((at += 4) - 4, true));
  const list = <T>(read: () => T) => Array.from({ length: word() }, read);

  const chain = list((): Link => {
    const code = word();
    const stage = NAMES.find((stage) => codeOf(stage) === code) as string;
    if (stage.startsWith("custom")) {
      const own = stage === "custom" ? old.customs[word()] : old.chain.at(-1);
      if (own?.stage === stage) return own;
      refuse("saved", `it has a ${stage} stage; configure the same one first`, "invalid_config");
    }
    const link = blank(stage);
    for (const [key, kind, , , code] of parametersOf(stage)) {
      if (code === undefined) link[key] = kind === "real" ? real() : word();
    }
    return link;
  });
  list(word);

  const setup: Setup = { chain, customs: old.customs };
  // A sampler adds its first bias list even if no stage owns it.
  const loose = blank("logit_bias");
  const lists = listsOf(
    chain.some(({ stage }) => stage === loose.stage) ? chain : [loose, ...chain],
  );
  for (const listsEnd = 4 * word() + at; at < listsEnd;) {
    const header = word();
    const [start, end] = [at, at + 4 * (header & 0xffffff)];
    for (const [name, link, key, shape] of lists) {
      if (name !== header >>> 24) continue;
      const entries: unknown[] = (link[key] = []);
      for (at = start; at < end;) entries.push(shape.read(word, real));
      if (link === loose) setup.looseBias = loose;
    }
    at = end;
  }
  return setup;
}
