/** The chain as Rust, as JavaScript and as a link. */

import { toJavaScript } from "../code/javascript.js";
import { toRust } from "../code/rust.js";
import type { Plan } from "../plan.js";
import { byId } from "./dom.js";

const FORMS = { rust: "the Rust code", javascript: "the JavaScript code", link: "the link" };
type Form = keyof typeof FORMS;

export class ShareView {
  #form: Form = "rust";
  #subject?: { plan: Plan; link: string };

  constructor() {
    for (const form of Object.keys(FORMS) as Form[]) {
      byId(`copy-${form}`).onclick = () => void this.#copy(form);
    }
  }

  /** Without a subject, as while the settings are at fault, there is nothing to copy. */
  show(subject?: { plan: Plan; link: string }): void {
    this.#subject = subject;
    byId<HTMLFieldSetElement>("copy").disabled = !subject;
    byId("copied").textContent = "";
    byId("code").textContent = this.#text();
  }

  #text(): string {
    if (!this.#subject) return "";
    const { plan, link } = this.#subject;
    return this.#form === "link" ? link : (this.#form === "rust" ? toRust : toJavaScript)(plan);
  }

  async #copy(form: Form): Promise<void> {
    this.#form = form;
    this.show(this.#subject);
    try {
      await navigator.clipboard.writeText(this.#text());
      byId("copied").textContent = `Copied ${FORMS[form]}.`;
    } catch {
      getSelection()?.selectAllChildren(byId("code"));
      byId("copied").textContent = "The browser refused. The text is selected for you to copy.";
    }
  }
}
