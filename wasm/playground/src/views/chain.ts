/** The chain's editor: a card for each stage. It edits the settings in place. */

import type { Level } from "../explain.js";
import { typedLists } from "../lists.js";
import { CHAINS } from "../recipes.js";
import type { Edit, OnEdit, Settings } from "../settings.js";
import * as stages from "../stages.js";
import { KINDS, type Kind, link, type Link, type StageName } from "../stages.js";
import { byId, element, examples, onReshape, option, reshaper, tinted } from "./dom.js";
import { entriesEditor } from "./entries.js";
import { whole } from "./format.js";
import { fieldId } from "./problems.js";
import { slider } from "./slider.js";

const choices = (...roles: Kind["role"][]) =>
  roles
    .flatMap((role) => stages.STAGE_NAMES.filter((stage) => KINDS[stage].role === role))
    .map((stage) => option(stage, KINDS[stage].title));

function effectOf({ isActive, left, removed, lowered, raised }: Level): string {
  if (!isActive) return "off";
  if (removed.count) return `${whole(left.count + removed.count)} → ${whole(left.count)}`;
  const moved = (lowered?.count ?? 0) + (raised?.count ?? 0);
  return moved ? `moved ${whole(moved)}` : whole(left.count);
}

export class ChainView {
  readonly #list = byId("stages");
  readonly #forgetExample: () => void;

  constructor(
    readonly settings: Settings,
    readonly onEdit: OnEdit,
  ) {
    this.#forgetExample = examples("recipes", CHAINS, (make) => {
      settings.chain = make();
      const spotlight = settings.chain.findIndex(({ stage }) => stages.isEarly(stage));
      this.#reshaped({ news: "Replaced the chain.", spotlight });
    });
    byId("new-stage").append(
      element("optgroup", { label: "Change the odds" }, ...choices("Temperature", "Edit")),
      element("optgroup", { label: "Cut the unlikely" }, ...choices("Cut")),
      element("optgroup", { label: "Ban or force tokens" }, ...choices("Ban", "Force")),
    );
    onReshape(byId("add-stage"), () => {
      const stage = byId<HTMLSelectElement>("new-stage").value as StageName;
      const position = stages.placeFor(stage, settings.chain);
      settings.chain.splice(position, 0, link(stage));
      const news = `${KINDS[stage].title} is stage ${position + 1}.`;
      this.#reshaped({ news, spotlight: position }, position, "input");
    });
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
    this.#list.querySelectorAll(".effect").forEach((badge, position) => {
      const level = levels.find((level) => level.position === position);
      badge.textContent = level ? effectOf(level) : "";
    });
  }

  /** Redraws after a change of the chain's shape, and keeps the keyboard's place. */
  #reshaped(edit: Edit, position?: number, focus = "button:enabled, select"): void {
    this.render();
    const card = position === undefined ? undefined : this.#list.children[position];
    const target = card?.querySelector<HTMLElement>(focus) ?? card?.querySelector("button:enabled");
    target?.focus();
    this.onEdit(edit);
  }

  #card(link: Link, position: number): HTMLElement {
    const { stage, values, lists } = link;
    const { title, about, parameters } = KINDS[stage];
    const isLast = stages.isSelector(stage);
    const onEdit: OnEdit = (edit) => {
      this.#forgetExample();
      this.onEdit(edit);
    };
    const sliders = parameters.map((parameter) => {
      const { key, label } = parameter;
      const own = {
        id: fieldId(position, key),
        name: `${title} ${label}`,
        value: values[key] ?? 0,
      };
      return slider({ ...parameter, ...own }, (value, control) => {
        values[key] = value;
        onEdit({ control });
      });
    });
    const editors = typedLists(stage).map((list) => {
      const editor = { ...list, place: position, owner: title };
      return entriesEditor(lists[list.key] ?? [], editor, onEdit);
    });
    const card = element(
      "li",
      { class: "stage", "aria-label": title },
      element(
        "div",
        { class: "stage-head" },
        isLast ? this.#selector(link, position) : element("h3", {}, title),
        element("span", { class: "effect", title: "Tokens at the chart’s step" }),
        ...(isLast ? [] : this.#buttons(link, position)),
      ),
      element("p", { class: "about" }, about),
      ...sliders,
      ...editors,
      element("p", { class: "problem", id: `problem-${position}`, role: "alert" }),
    );
    return tinted(card, position);
  }

  #selector({ stage }: Link, position: number): HTMLElement {
    const select = element("select", { "aria-label": "Selector" }, ...choices("Selector"));
    select.value = stage;
    select.onchange = () => {
      this.settings.chain[position] = link(select.value as StageName);
      this.#reshaped({}, position);
    };
    return select;
  }

  #buttons(link: Link, position: number): HTMLElement[] {
    const { chain } = this.settings;
    const { title } = KINDS[link.stage];
    const button = (act: string, sign: string, label: string, to?: number) => {
      const disabled = to !== undefined && (to < 0 || to >= chain.length - 1);
      const attributes = { class: "icon", "data-act": act, "aria-label": label, title: label };
      return reshaper({ ...attributes, disabled }, sign, () => {
        chain.splice(position, 1);
        if (to === undefined) return this.#reshaped({ news: `Removed ${title}.` }, position);
        chain.splice(to, 0, link);
        const news = `${title} is stage ${to + 1}.`;
        this.#reshaped({ news }, to, `[data-act=${act}]:enabled`);
      });
    };
    return [
      button("up", "↑", `Move ${title} up`, position - 1),
      button("down", "↓", `Move ${title} down`, position + 1),
      button("remove", "×", `Remove ${title}`),
    ];
  }
}
