/**
 * The box for a grammar, schema or pattern. A copy of the text behind the field sizes it, and marks
 * a fault's place.
 */

import { Problem } from "../problem.js";
import { RULES } from "../recipes.js";
import { type Edit, type Notation, NOTATIONS, type OnEdit, type Settings } from "../settings.js";
import { byId, element, examples } from "./dom.js";

const PLACEHOLDERS: Record<Notation, string> = {
  grammar: 'root ::= " yes" | " no"',
  schema: '{ "type": "integer" }',
  pattern: " (yes|no)",
};

export class RulesView {
  readonly #field = byId<HTMLTextAreaElement>("grammar");
  readonly #closes = byId<HTMLInputElement>("closes");
  readonly #forgetExample: () => void;

  constructor(
    readonly settings: Settings,
    onEdit: OnEdit,
  ) {
    const change = (changes: Partial<Settings>, edit?: Edit) => {
      Object.assign(settings, changes);
      this.render();
      onEdit(edit);
    };
    const control = this.#field;
    control.oninput = () => change({ [settings.notation]: control.value }, { control });
    this.#closes.oninput = () => change({ closes: this.#closes.checked });
    for (const notation of NOTATIONS)
      byId(`notation-${notation}`).oninput = () => change({ notation });
    this.#forgetExample = examples("grammars", RULES, ([notation = settings.notation, text]) =>
      change({ notation, [notation]: text }, { news: `Replaced the ${notation}.` }),
    );
  }

  render(): void {
    const { notation, closes, [notation]: text } = this.settings;
    byId<HTMLInputElement>(`notation-${notation}`).checked = true;
    for (const part of document.querySelectorAll<HTMLElement>("[data-notation]")) {
      part.hidden = part.dataset.notation !== notation;
    }
    if (this.#field.value !== text) this.#field.value = text;
    this.#field.placeholder = PLACEHOLDERS[notation];
    this.#closes.checked = closes;
    this.#forgetExample();
    this.#mark();
  }

  /** Shows what compiling the text brought to light, or nothing. */
  showFindings({ error, warnings = [] }: { error?: unknown; warnings?: string[] } = {}): void {
    const detail = error instanceof Problem ? error.detail : undefined;
    this.#mark(typeof detail === "number" ? detail : undefined);
    byId("warnings").replaceChildren(...warnings.map((warning) => element("li", {}, warning)));
  }

  /** Marks the word at an index into the text, or nothing. */
  #mark(offset?: number): void {
    const text = this.settings[this.settings.notation];
    const rest = text.slice(offset ?? text.length);
    const word = /^([\w-]+|.?)/u.exec(rest)?.[0] ?? "";
    byId("grammar-copy").replaceChildren(
      text.slice(0, offset),
      offset === undefined ? "" : element("mark", {}, word),
      // The space keeps a last, empty line.
      `${rest.slice(word.length)} `,
    );
  }
}
