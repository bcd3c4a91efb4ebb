/** The settings and their editors. Each edit is remembered, and has the text written again. */

import { Address } from "./address.js";
import type { TinyModel } from "./models/tiny.js";
import { makePlan } from "./plan.js";
import { messageOf } from "./problem.js";
import { defaultSettings, type Edit, type Settings } from "./settings.js";
import { Undo } from "./undo.js";
import { ChainView } from "./views/chain.js";
import { byId } from "./views/dom.js";
import { showSpellings } from "./views/entries.js";
import { clearProblems, showProblem } from "./views/problems.js";
import { ResultsView } from "./views/results.js";
import { RulesView } from "./views/rules.js";
import { ShareView } from "./views/share.js";
import { SourceView } from "./views/source.js";
import { UndoView } from "./views/undo.js";

export class Page {
  readonly #settings: Settings;
  readonly #address = new Address();
  readonly #undo = new Undo();
  readonly #undoView = new UndoView(this.#undo, (settings) => {
    this.#adopt(settings);
    this.#edited();
  });
  readonly #source: SourceView;
  readonly #chain: ChainView;
  readonly #rules: RulesView;
  readonly #share: ShareView;
  readonly #results = new ResultsView((levels) => this.#chain.showEffects(levels));
  /** That of the newest update. An older one finds that it is not, and gives up. */
  #writing = new AbortController();

  constructor(readonly tiny: TinyModel) {
    const settings = (this.#settings = defaultSettings(tiny.opening));
    const onEdit = (edit?: Edit) => this.#edited(edit);
    this.#source = new SourceView(settings, tiny, onEdit);
    this.#chain = new ChainView(settings, onEdit);
    this.#rules = new RulesView(settings, onEdit);
    this.#share = new ShareView(settings);
    byId("write").onclick = () => {
      if (this.#results.isBusy) this.#writing.abort();
      else void this.#update({ isPaced: true });
    };
    addEventListener("hashchange", () => this.open());
  }

  /** Takes on the address's settings. A damaged link gives way to the present ones. */
  open(): void {
    let settings = this.#settings;
    try {
      settings = this.#address.read() ?? defaultSettings(this.tiny.opening);
      byId("notice").textContent = "";
    } catch (error) {
      byId("notice").textContent = `This link cannot be used. ${messageOf(error)}`;
      this.#address.write(settings);
    }
    this.#adopt(settings);
    this.#remember({});
    void this.#update({ isPaced: true });
  }

  #adopt(settings: Settings): void {
    Object.assign(this.#settings, settings);
    for (const view of [this.#source, this.#chain, this.#rules]) view.render();
  }

  #remember({ control, news }: Edit): void {
    this.#undo.record(this.#settings, control);
    this.#undoView.render(news);
  }

  #edited(edit: Edit = {}): void {
    byId("notice").textContent = "";
    this.#address.write(this.#settings);
    this.#remember(edit);
    void this.#update(edit);
  }

  async #update(edit: Edit): Promise<void> {
    this.#writing.abort();
    const writing = (this.#writing = new AbortController());
    const isNewest = () => writing === this.#writing;
    this.#results.begin();
    this.#share.show();
    clearProblems();
    this.#rules.showFindings();
    try {
      const model = await this.#source.model();
      if (!isNewest()) return;
      this.#results.showIf(model !== undefined);
      showSpellings(model?.vocabulary);
      const plan = model && (await makePlan(this.#settings, model));
      if (!isNewest()) return;
      this.#share.show(plan);
      this.#rules.showFindings({ warnings: plan?.rules?.warnings });
      if (plan) await this.#results.write(plan, writing.signal, edit);
    } catch (error) {
      if (!isNewest()) return;
      showProblem(error);
      this.#rules.showFindings({ error });
    }
    if (isNewest()) this.#results.finish(edit);
  }
}
