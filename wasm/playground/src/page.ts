/** The page's one flow: whenever a setting changes, the text is written again and explained. */

import { explain } from "./explain.js";
import { fromLink, toLink } from "./link.js";
import type { TinyModel } from "./models/tiny.js";
import { located, makePlan } from "./plan.js";
import { defaultChain } from "./recipes.js";
import { Run } from "./run.js";
import { messageOf, Problem, type Settings } from "./settings.js";
import { ChainView } from "./views/chain.js";
import { drawChart } from "./views/chart.js";
import { byId } from "./views/dom.js";
import { tokens } from "./views/format.js";
import { GrammarView } from "./views/grammar.js";
import { clearProblems, showProblem } from "./views/problems.js";
import { ShareView } from "./views/share.js";
import { SourceView } from "./views/source.js";
import { TextView } from "./views/text.js";

/** The tiny model would finish before anyone saw it begin. */
const PACE_MS = 18;
/** The longest that writing keeps the browser from painting. */
const SLICE_MS = 30;
/** Browsers limit how often the address may change. */
const ADDRESS_DELAY_MS = 400;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export class Page {
  readonly #settings: Settings;
  readonly #source: SourceView;
  readonly #chain: ChainView;
  readonly #grammar: GrammarView;
  readonly #text = new TextView((index) => this.#select(index));
  readonly #share = new ShareView();
  #run?: Run;
  #writing = new AbortController();
  #selected = 0;
  #addressTimer?: number;

  constructor(tiny: TinyModel) {
    const settings = (this.#settings = {
      source: "tiny",
      row: 0,
      repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
      ...tiny.defaults,
      chain: defaultChain(),
      grammar: "",
    } as Settings);
    const onChange = () => void this.#update({ isPaced: false, isEdit: true });
    this.#source = new SourceView(settings, tiny, onChange);
    this.#chain = new ChainView(settings, onChange);
    this.#grammar = new GrammarView(settings, onChange);
    byId("reroll").onclick = () => {
      settings.seed = String(Math.floor(Math.random() * 1e6));
      this.#source.render();
      void this.#update({ isPaced: true, isEdit: true });
    };
    byId("write").onclick = () => {
      if (byId("results").ariaBusy !== "true") void this.#update({ isPaced: true, isEdit: false });
      else this.#writing.abort();
    };
    addEventListener("hashchange", () => this.open());
  }

  /** Starts from the address's settings. A damaged link leaves the present ones. */
  open(): void {
    byId("notice").textContent = "";
    try {
      if (location.hash) Object.assign(this.#settings, fromLink(location.hash));
    } catch (error) {
      byId("notice").textContent = `This link cannot be used. ${messageOf(error)}`;
    }
    for (const view of [this.#source, this.#chain, this.#grammar]) view.render();
    void this.#update({ isPaced: true, isEdit: false });
  }

  async #update({ isPaced, isEdit }: { isPaced: boolean; isEdit: boolean }): Promise<void> {
    this.#writing.abort();
    const writing = (this.#writing = new AbortController());
    clearTimeout(this.#addressTimer);
    if (isEdit) byId("notice").textContent = "";
    this.#setBusy(true);
    let run: Run | undefined;
    try {
      const model = await this.#source.model();
      if (writing !== this.#writing) return;
      clearProblems();
      this.#grammar.mark();
      byId("results").classList.toggle("no-model", !model);
      if (model) {
        const [plan, link] = [makePlan(this.#settings, model), toLink(this.#settings)];
        this.#share.show({ plan, link });
        const remember = () => history.replaceState(null, "", link);
        if (isEdit) this.#addressTimer = window.setTimeout(remember, ADDRESS_DELAY_MS);
        run = this.#run = new Run(plan, this.#run);
        await this.#write(run, writing.signal, isPaced);
      }
    } catch (thrown) {
      if (writing !== this.#writing) return;
      const error = located(thrown, this.#settings.chain);
      showProblem(error);
      if (error instanceof Problem && typeof error.detail === "number") {
        this.#grammar.mark(error.detail);
      }
    }
    if (writing === this.#writing) this.#finish(run);
  }

  async #write(run: Run, signal: AbortSignal, isPaced: boolean): Promise<void> {
    const isSlow = isPaced && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    byId("results").classList.remove("stale");
    byId("outcome").textContent = "";
    this.#text.begin(run);
    let painted = performance.now();
    for await (const step of run.write(signal)) {
      this.#text.add(step, isSlow);
      if (run.steps.length === this.#selected + 1) this.#select(this.#selected);
      if (isSlow || performance.now() - painted > SLICE_MS) {
        await sleep(isSlow ? PACE_MS : 0);
        painted = performance.now();
      }
    }
  }

  /** Without a run, what is on the page belongs to earlier settings, and is dimmed. */
  #finish(run?: Run): void {
    this.#setBusy(false);
    const count = run?.steps.length ?? 0;
    byId("results").classList.toggle("stale", !count);
    if (!run) this.#share.show();
    if (!run || !count) return this.#chain.showEffects([]);
    if (this.#selected >= count) this.#select(count - 1);
    const hasEnded = run.steps.at(-1)?.isEnd;
    byId("outcome").textContent = tokens(count) + (hasEnded ? ", to the end of the text" : "");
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
    drawChart(this.#run, index, explanation);
    if (!byId("results").classList.contains("stale")) this.#chain.showEffects(explanation.levels);
  }
}
