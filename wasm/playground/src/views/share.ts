/** The settings as Rust, as JavaScript and as a link. */

import { toJavaScript } from "../code/javascript.js";
import { toRust } from "../code/rust.js";
import { MAX_LINK, toHash } from "../link.js";
import type { Plan } from "../plan.js";
import type { Settings } from "../settings.js";
import { byId } from "./dom.js";

const FORMS = { rust: "the Rust code", javascript: "the JavaScript code", link: "the link" };
type Form = keyof typeof FORMS;

export class ShareView {
  #form: Form = "rust";
  #plan?: Plan;

  constructor(readonly settings: Settings) {
    for (const form of Object.keys(FORMS) as Form[]) {
      byId(`copy-${form}`).onclick = () => void this.#copy(form);
    }
  }

  /** Without a plan, as while the settings are at fault, there is only a link. */
  show(plan?: Plan): void {
    this.#plan = plan;
    for (const form of Object.keys(FORMS) as Form[]) {
      byId<HTMLButtonElement>(`copy-${form}`).disabled = form === "link" ? !this.#link() : !plan;
    }
    byId("copied").textContent = "";
    // Old code stays, dimmed, so that the page does not jump.
    byId("code").classList.toggle("result", this.#form !== "link");
    if (plan || this.#form === "link") byId("code").textContent = this.#text();
  }

  #link(): string {
    const hash = toHash(this.settings);
    return hash.length > MAX_LINK ? "" : new URL(hash, location.href).href;
  }

  #text(): string {
    if (this.#form === "link") return this.#link();
    return this.#plan ? (this.#form === "rust" ? toRust : toJavaScript)(this.#plan) : "";
  }

  async #copy(form: Form): Promise<void> {
    this.#form = form;
    this.show(this.#plan);
    try {
      await navigator.clipboard.writeText(this.#text());
      byId("copied").textContent = `Copied ${FORMS[form]}.`;
    } catch {
      getSelection()?.selectAllChildren(byId("code"));
      byId("copied").textContent = "The browser refused. The text is selected for you to copy.";
    }
  }
}
