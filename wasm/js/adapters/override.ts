/** A host's options, laid over a sampler's. */

import type { Fields } from "../check.js";
import type { Sampler } from "../index.js";
import { isNamed, resolve } from "../options.js";
import { isSelector, type Link, NAMES } from "../stages.js";

const kindOf = ({ stage }: Link) => stage.replace("dynamic_", "");

/** Sets these options. A stage that one needs is added, where options would run it. */
export function override(sampler: Sampler, options: Fields): void {
  const chain = sampler.chain as Link[];
  // Settings of a selector need that selector, which the chain may have though no option names it.
  const ofStages = Object.entries(options).filter(([key]) => !/^(mirostat|adaptive)/.test(key));
  // The hosts' penalties look at the whole text.
  for (const link of resolve({ repeat_last_n: "all", ...Object.fromEntries(ofStages) })[0]) {
    if (!isNamed(link.stage, options)) continue;
    if (isSelector(link.stage) || chain.some((own) => kindOf(own) === kindOf(link))) continue;
    const isLater = ({ stage }: Link) => NAMES.indexOf(stage) > NAMES.indexOf(link.stage);
    chain.splice(chain.findIndex(isLater), 0, link);
  }
  sampler.configure({ ...options, chain } as never);
}
