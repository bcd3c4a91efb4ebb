/** The grammar box. A copy of the text behind the field sizes it, and marks a fault's place. */

import { GRAMMARS } from "../recipes.js";
import type { Settings } from "../settings.js";
import { byId, element, examples } from "./dom.js";

export class GrammarView {
  readonly #field = byId<HTMLTextAreaElement>("grammar");
  readonly #forgetExample: () => void;

  constructor(
    readonly settings: Settings,
    onChange: () => void,
  ) {
    const change = () => {
      settings.grammar = this.#field.value;
      this.render();
      onChange();
    };
    this.#field.oninput = change;
    this.#forgetExample = examples("grammars", GRAMMARS, (text) => {
      this.#field.value = text;
      change();
    });
  }

  render(): void {
    this.#field.value = this.settings.grammar;
    this.#forgetExample();
    this.mark();
  }

  /** Marks the word at an index into the text, or nothing. */
  mark(offset?: number): void {
    const { grammar } = this.settings;
    const rest = grammar.slice(offset ?? grammar.length);
    const word = /^([\w-]+|.?)/u.exec(rest)?.[0] ?? "";
    byId("grammar-copy").replaceChildren(
      grammar.slice(0, offset),
      offset === undefined ? "" : element("mark", {}, word),
      // The space keeps a last, empty line.
      `${rest.slice(word.length)} `,
    );
  }
}
