/** The text as it is written, how it ended, and the chart of one of its tokens. */

import { explain, type Level } from "../explain.js";
import type { Plan } from "../plan.js";
import { Run } from "../run.js";
import type { Edit } from "../settings.js";
import { isEarly } from "../stages.js";
import { drawChart } from "./chart.js";
import { byId } from "./dom.js";
import { tokens, visible } from "./format.js";
import { glanceAt } from "./glance.js";
import { TextView } from "./text.js";

/** The tiny model would finish before anyone saw it begin. */
const PACE_MS = 18;
/** The longest that writing keeps the browser from painting. */
const SLICE_MS = 30;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function outcome({ steps, ending, plan }: Run): string {
  const count = tokens(steps.length);
  if (ending === "end") return `${count}, to the end of the text`;
  if (typeof ending === "object") return `${count}, to the stop string “${visible(ending.stop)}”`;
  return ending && plan.fillsContext ? `${count}, which fill the model’s context` : count;
}

/** A warning if the text may not satisfy its rules. One recorded step is not expected to. */
function shortfall({ ending, isComplete, plan: { rules, model } }: Run): string {
  if (!rules || model.recordedPrompt !== undefined) return "";
  const rule = `satisfy the ${rules.notation}`;
  if (typeof ending === "object") return `A stop string cut the text, so it may not ${rule}.`;
  if (isComplete) return "";
  return `${ending === "limit" ? "The token limit cut the text" : "The text broke off"}, so it does not ${rule}.`;
}

export class ResultsView {
  readonly #text = new TextView((index) => this.#select(index));
  /** What is on the page. */
  #run?: Run;
  /** Whether that is of the present settings. If not, it is dimmed. */
  #isFresh = false;
  #selected = 0;
  /** The last text that was finished. */
  #earlier = "";

  constructor(readonly onChart: (levels: Level[]) => void) {}

  get isBusy(): boolean {
    return byId("results").ariaBusy === "true";
  }

  /** The settings have changed. */
  begin(): void {
    this.#isFresh = false;
    this.#setBusy(true);
  }

  showIf(hasModel: boolean): void {
    document.body.classList.toggle("no-model", !hasModel);
  }

  async write(plan: Plan, signal: AbortSignal, { isPaced }: Edit): Promise<void> {
    const isSlow = isPaced === true && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const run = (this.#run = new Run(plan, this.#run));
    this.#isFresh = true;
    document.body.classList.remove("stale");
    for (const id of ["outcome", "shortfall"]) byId(id).textContent = "";
    this.#text.begin(run);
    let painted = performance.now();
    for await (const step of run.write(signal)) {
      this.#text.add(step, isSlow);
      if (run.steps.length === this.#selected + 1) this.#select(this.#selected);
      if (isSlow || performance.now() - painted > SLICE_MS) {
        glanceAt(run.text, this.#earlier);
        await sleep(isSlow ? PACE_MS : 0);
        painted = performance.now();
      }
    }
  }

  finish({ spotlight }: Edit): void {
    this.#setBusy(false);
    const run = this.#run;
    this.#isFresh &&= Boolean(run?.steps.length);
    document.body.classList.toggle("stale", !this.#isFresh);
    if (!run || !this.#isFresh) return this.onChart([]);
    this.#text.finish();
    glanceAt(run.text, this.#earlier);
    this.#earlier = run.text;
    byId("outcome").textContent = outcome(run);
    byId("shortfall").textContent = shortfall(run);
    const wanted = spotlight === undefined ? undefined : run.firstEffect(spotlight);
    const index = wanted ?? Math.min(this.#selected, run.steps.length - 1);
    // The chart may now point to a later step.
    const hasEarly = run.plan.chain.some(({ stage }) => isEarly(stage));
    if (hasEarly || index !== this.#selected) this.#select(index);
  }

  #setBusy(isBusy: boolean): void {
    byId("results").ariaBusy = String(isBusy);
    byId("write").textContent = isBusy ? "Stop" : "Write";
  }

  #select(index: number): void {
    if (!this.#run?.steps[index]) return;
    this.#selected = index;
    this.#text.mark(index);
    const explanation = explain(this.#run, index);
    drawChart(this.#run, index, explanation, (other) => this.#select(other));
    if (this.#isFresh) this.onChart(explanation.levels);
  }
}
