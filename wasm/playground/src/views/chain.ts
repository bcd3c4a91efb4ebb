/** The chain's editor: a card for each stage. It edits the settings in place. */

import type { Level } from "../explain.js";
import { CHAINS } from "../recipes.js";
import type { Settings } from "../settings.js";
import * as stages from "../stages.js";
import { KINDS, link, type Link, type Parameter, type StageName } from "../stages.js";
import { byId, element, examples, option, tinted } from "./dom.js";
import { whole } from "./format.js";

const choices = (group: stages.Kind["group"]) =>
  stages.STAGE_NAMES.filter((stage) => KINDS[stage].group === group).map((stage) =>
    option(stage, KINDS[stage].title),
  );

export class ChainView {
  readonly #list = byId("stages");
  readonly #forgetExample: () => void;

  constructor(
    readonly settings: Settings,
    readonly onChange: () => void,
  ) {
    this.#forgetExample = examples("recipes", CHAINS, (make) => {
      settings.chain = make();
      this.#changed("");
    });
    byId("new-stage").append(
      element("optgroup", { label: "Change the odds" }, ...choices("edit")),
      element("optgroup", { label: "Remove tokens" }, ...choices("cut")),
    );
    byId("add-stage").onclick = () => {
      const stage = byId<HTMLSelectElement>("new-stage").value as StageName;
      const position = settings.chain.length - 1;
      settings.chain.splice(position, 0, link(stage));
      this.#changed(`Added ${KINDS[stage].title}.`, position, "input");
    };
  }

  render(): void {
    const { chain } = this.settings;
    this.#forgetExample();
    this.#list.replaceChildren(...chain.map((link, position) => this.#card(link, position)));
    byId<HTMLButtonElement>("add-stage").disabled = chain.length >= stages.MAX_STAGES;
    byId("chain-full").hidden = chain.length < stages.MAX_STAGES;
  }

  /** Puts on each card what its stage did at the step that the chart shows. */
  showEffects(levels: Level[]): void {
    for (const badge of this.#list.querySelectorAll(".effect")) badge.replaceChildren();
    for (const { position, isActive, count, removed } of levels) {
      if (position === undefined) continue;
      const effect = removed ? `${whole(count + removed)} → ${whole(count)}` : whole(count);
      this.#list.children[position]?.querySelector(".effect")?.append(isActive ? effect : "off");
    }
  }

  /** Redraws after a change of the chain's shape, and keeps the keyboard's place. */
  #changed(announcement: string, position?: number, focus = "button:enabled, select"): void {
    this.render();
    const card = position === undefined ? undefined : this.#list.children[position];
    const target = card?.querySelector<HTMLElement>(focus) ?? card?.querySelector("button:enabled");
    target?.focus();
    byId("announcement").textContent = announcement;
    this.onChange();
  }

  #card(link: Link, position: number): HTMLElement {
    const { title, about, parameters } = KINDS[link.stage];
    const isLast = stages.isSelector(link.stage);
    const card = element(
      "li",
      { class: "stage", "aria-label": title },
      element(
        "div",
        { class: "stage-head" },
        isLast ? this.#selector(link, position) : element("h3", {}, title),
        element("span", { class: "effect", title: "Tokens left at the chart’s step" }),
        ...(isLast ? [] : this.#buttons(link, position)),
      ),
      element("p", { class: "about" }, about),
      ...parameters.map((parameter) => this.#slider(link, position, parameter)),
      element("p", { class: "problem", id: `problem-${position}`, role: "alert" }),
    );
    return tinted(card, position);
  }

  #selector({ stage }: Link, position: number): HTMLElement {
    const select = element("select", { "aria-label": "Selector" }, ...choices("select"));
    select.value = stage;
    select.onchange = () => {
      this.settings.chain[position] = link(select.value as StageName);
      this.#changed("", position);
    };
    return select;
  }

  #buttons(link: Link, position: number): HTMLElement[] {
    const { chain } = this.settings;
    const { title } = KINDS[link.stage];
    const button = (act: string, sign: string, label: string, to?: number) => {
      const disabled = to !== undefined && (to < 0 || to >= chain.length - 1);
      const attributes = { class: "icon", "data-act": act, "aria-label": label, title: label };
      const made = element("button", { ...attributes, disabled }, sign);
      made.onclick = () => {
        chain.splice(position, 1);
        if (to === undefined) return this.#changed(`Removed ${title}.`, position);
        chain.splice(to, 0, link);
        this.#changed(`${title} is now stage ${to + 1}.`, to, `[data-act=${act}]:enabled`);
      };
      return made;
    };
    return [
      button("up", "↑", `Move ${title} up`, position - 1),
      button("down", "↓", `Move ${title} down`, position + 1),
      button("remove", "×", `Remove ${title}`),
    ];
  }

  #slider({ stage, values }: Link, position: number, parameter: Parameter): HTMLElement {
    const { key, label, min, max, step } = parameter;
    const id = `value-${position}-${key}`;
    const shared = { value: values[key], "aria-label": `${KINDS[stage].title} ${label}` };
    const range = element("input", { type: "range", min, max, step, ...shared });
    const field = element("input", { type: "number", id, step, ...shared });
    for (const [source, twin] of [[range, field] as const, [field, range] as const]) {
      source.oninput = () => {
        values[key] = source.valueAsNumber;
        if (source.value) twin.value = source.value;
        this.#forgetExample();
        this.onChange();
      };
    }
    return element("div", { class: "slider" }, element("label", { for: id }, label), range, field);
  }
}
