/** The editor of a list: a field for each entry. It edits the entries in place. */

import type { Vocabulary } from "picosampler/grammar";
import { type Entry, MAX_ENTRIES, tokensOf } from "../entries.js";
import type { TypedList } from "../lists.js";
import type { Place } from "../problem.js";
import type { OnEdit } from "../settings.js";
import { element, reshaper } from "./dom.js";
import { tokenWithId } from "./format.js";
import { fieldId } from "./problems.js";
import { slider } from "./slider.js";

const AMOUNT = { label: "add", min: -20, max: 20, step: 0.5 };

interface Editor extends Omit<TypedList, "initial"> {
  place: Place;
  /** The stage's title, if it is a stage's. */
  owner?: string;
}

export function entriesEditor(entries: Entry[], editor: Editor, onEdit: OnEdit): HTMLElement {
  const { key, label, blank, place, owner = "", isSpelt, isSingle } = editor;
  const box = element("div", { class: "entries" });

  const reshape = (news: string, focus: number) => {
    render();
    const fields = box.querySelectorAll<HTMLElement>(".entry > input, .add-entry");
    fields[focus]?.focus();
    onEdit({ news });
  };

  const row = (entry: Entry, index: number) => {
    const id = fieldId(place, `${key}-${index}`);
    const name = [owner, label, !isSingle && index + 1].filter(Boolean).join(" ");
    const field = element("input", {
      id,
      value: entry.text,
      "aria-label": name,
      placeholder: isSpelt ? "Text, or #id" : String.raw`Text; \n is a new line`,
      spellcheck: "false",
      autocapitalize: "off",
    });
    field.oninput = () => {
      entry.text = field.value;
      onEdit({ control: field });
    };
    const remove = reshaper({ class: "icon", "aria-label": `Remove ${name}` }, "×", () => {
      entries.splice(index, 1);
      reshape(`Removed ${name}.`, entries.length);
    });
    const { value } = entry;
    const amount = { ...AMOUNT, id: `${id}-value`, name: `${name} add`, value: value ?? 0 };
    return element(
      "div",
      { class: "entry" },
      isSingle && element("label", { for: id }, label),
      field,
      !isSingle && remove,
      isSpelt && element("p", { class: "spelt" }),
      value !== undefined &&
        slider(amount, (given, control) => {
          entry.value = given;
          onEdit({ control });
        }),
    );
  };

  const render = () => {
    const attributes = { class: "add-entry", disabled: entries.length >= MAX_ENTRIES };
    const add = reshaper(attributes, `Add ${label}`, () =>
      reshape("", entries.push({ ...blank }) - 1),
    );
    box.replaceChildren(...entries.map(row), isSingle ? "" : add);
  };
  render();
  return box;
}

/** Puts under each field the tokens that it stands for, since spaces are hard to see. */
export function showSpellings(vocabulary?: Vocabulary): void {
  for (const note of document.querySelectorAll(".spelt")) {
    const text = note.parentElement?.querySelector("input")?.value;
    note.replaceChildren();
    if (!vocabulary || !text) continue;
    try {
      note.append(...tokensOf({ text }, vocabulary).map((id) => tokenWithId(vocabulary, id)));
    } catch {
      // The plan reports it.
    }
  }
}
