/** The text, a token at a time, and the card of a token's alternatives. */

import type { Run, Step } from "../run.js";
import { byId, element, styled } from "./dom.js";
import { percent, spell, tokenLabel, tokens, visible } from "./format.js";

/** The least probability of each shade but the deepest. index.html's legend has the same. */
const SHADES = [0.5, 0.2, 0.05, 0.01];

/** Scrolls the passage, and never the page. */
function reveal(token: Element): void {
  const passage = byId("passage");
  const [frame, place] = [passage.getBoundingClientRect(), token.getBoundingClientRect()];
  const margin = 8;
  passage.scrollTop +=
    Math.max(0, place.bottom + margin - frame.bottom) + Math.min(0, place.top - margin - frame.top);
}

export class TextView {
  readonly #tokens = byId("tokens");
  readonly #card = byId("alternatives");
  #run?: Run;

  constructor(readonly onSelect: (index: number) => void) {
    const box = byId("text");
    box.onpointerleave = () => this.#describe();
    this.#tokens.addEventListener("focusout", () => this.#describe());
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.#describe());
  }

  begin(run: Run): void {
    this.#run = run;
    this.#describe();
    const { message, prompt } = run.plan;
    byId("prompt-echo").textContent = message.prompt + (message.system === undefined ? "" : "\n");
    byId("templated").textContent = prompt.text;
    this.#tokens.replaceChildren();
  }

  add(step: Step, follow: boolean): void {
    const index = this.#tokens.childElementCount;
    const { vocabulary } = (this.#run as Run).plan.model;
    const attributes = {
      class: "token",
      role: "option",
      tabindex: -1,
      "aria-label": `${step.text.trim() || spell(vocabulary, step.token)}, ${percent(step.before)}`,
      "data-shade": SHADES.filter((least) => step.before < least).length,
      // What has no width gets a sign, which is not part of the text.
      "data-sign": /^\n*$/.test(step.text) && spell(vocabulary, step.token),
    };
    const span = element("span", attributes, step.text);
    span.onpointerenter = () => this.#describe(span, step);
    span.onfocus = () => {
      this.onSelect(index);
      this.#describe(span, step);
    };
    span.onkeydown = (event) => this.#move(event, index);
    this.#tokens.append(span);
    if (follow) reveal(span);
  }

  /** Takes a stop string, and all after it, out of the text. It stays to be seen, struck through. */
  finish(): void {
    const { steps, text } = this.#run as Run;
    let room = text.length;
    steps.forEach((step, index) => {
      const span = this.#tokens.children[index] as HTMLElement;
      if (step.text.length > room) {
        span.textContent = step.text.slice(0, room);
        span.dataset.cut = visible(step.text.slice(room));
        delete span.dataset.sign;
      }
      room = Math.max(0, room - step.text.length);
    });
  }

  /** Marks the token that the chart shows, and makes it the text's one tab stop. */
  mark(selected: number): void {
    [...this.#tokens.children].forEach((span, index) => {
      span.setAttribute("aria-selected", String(index === selected));
      span.setAttribute("tabindex", index === selected ? "0" : "-1");
      if (index === selected) reveal(span);
    });
  }

  #move(event: KeyboardEvent, index: number): void {
    const last = this.#tokens.childElementCount - 1;
    const [back, on] = [index - 1, index + 1];
    const keys = { ArrowLeft: back, ArrowUp: back, ArrowRight: on, ArrowDown: on };
    const to = { ...keys, Home: 0, End: last }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    (this.#tokens.children[to] as HTMLElement | undefined)?.focus();
  }

  /** Shows a token's alternatives under it, or hides them. */
  #describe(span?: HTMLElement, step?: Step): void {
    this.#tokens.querySelector("[aria-describedby]")?.removeAttribute("aria-describedby");
    this.#card.hidden = !span;
    if (!span || !step) return;
    const { vocabulary } = (this.#run as Run).plan.model;
    const shown: { token: number; probability: number }[] = [...step.alternatives];
    if (!shown.some(({ token }) => token === step.token)) {
      shown.push({ token: step.token, probability: step.after });
    }
    const rows = shown.map(({ token, probability }) =>
      styled(
        element(
          "li",
          { class: token === step.token && "chosen" },
          tokenLabel(vocabulary, token),
          element("span", {}, percent(probability)),
        ),
        { share: probability },
      ),
    );
    this.#card.replaceChildren(
      element("p", {}, `The chain left ${tokens(step.count)}, led by:`),
      element("ol", {}, ...rows),
      element("p", {}, `The model gave this one ${percent(step.before)}.`),
    );
    span.setAttribute("aria-describedby", this.#card.id);

    const frame = byId("text").getBoundingClientRect();
    const place = [...span.getClientRects()].at(-1) ?? frame;
    const left = Math.min(place.left - frame.left, frame.width - this.#card.offsetWidth);
    styled(this.#card, { x: `${Math.max(0, left)}px`, y: `${place.bottom - frame.top}px` });
  }
}
