/** The choice of model, and the fields above the text. It edits the settings in place. */

import type { Model } from "../models/model.js";
import { loadRecordings, type Recording } from "../models/recorded.js";
import { type OnEdit, type Settings, SOURCES } from "../settings.js";
import { byId, option, styled } from "./dom.js";
import { entriesEditor } from "./entries.js";
import { Loader } from "./loader.js";

const input = (id: string) => byId<HTMLInputElement>(id);

const STOPS = { key: "stops", label: "stop string", blank: { text: "" }, isSpelt: false };

export class SourceView {
  readonly #loader: Loader;
  #recordings?: Promise<Recording[]>;

  constructor(
    readonly settings: Settings,
    readonly tiny: Model,
    readonly onEdit: OnEdit,
  ) {
    const edited: OnEdit = (edit) => {
      this.#arrange();
      onEdit(edit);
    };
    this.#loader = new Loader(settings, edited);
    const bind = (id: string, read: (field: HTMLInputElement) => Partial<Settings>) => {
      input(id).oninput = () => {
        Object.assign(settings, read(input(id)));
        edited({ control: input(id) });
      };
    };
    for (const source of SOURCES) bind(`source-${source}`, () => ({ source }));
    bind("row", ({ value }) => ({ row: Number(value) }));
    bind("chat", ({ checked }) => ({ isChat: checked }));
    bind("system", ({ value }) => ({ system: value }));
    bind("prompt", ({ value }) => ({ prompt: value }));
    bind("seed", ({ value }) => ({ seed: value.trim() }));
    bind("length", ({ valueAsNumber }) => ({ length: valueAsNumber }));
    byId("reroll").onclick = () => {
      input("seed").value = settings.seed = String(Math.floor(Math.random() * 1e6));
      edited({ isPaced: true });
    };
  }

  render(): void {
    const { settings } = this;
    input(`source-${settings.source}`).checked = true;
    input("chat").checked = settings.isChat;
    for (const id of ["row", "system", "prompt", "seed", "length"] as const) {
      input(id).value = Number.isNaN(settings[id]) ? "" : String(settings[id]);
    }
    const stops = entriesEditor(settings.stops, { ...STOPS, place: "stops" }, this.onEdit);
    byId("stops").replaceChildren(stops);
    this.#loader.render();
    this.#arrange();
  }

  /** The chosen model; none if it is a real one that has not been loaded. */
  async model(): Promise<Model | undefined> {
    const { source, row } = this.settings;
    if (source !== "recorded") return source === "tiny" ? this.tiny : this.#loader.model;
    const recordings = await (this.#recordings ??= this.#loadRecordings());
    if (!recordings[row]) throw new Error("There is no such recorded row; choose one.");
    return recordings[row];
  }

  async #loadRecordings(): Promise<Recording[]> {
    try {
      const recordings = await loadRecordings();
      input("row").append(...recordings.map(({ title }, row) => option(String(row), title)));
      input("row").value = String(this.settings.row);
      return recordings;
    } catch (error) {
      this.#recordings = undefined;
      throw error;
    }
  }

  /** Shows the fields that this model has, and makes room for the seed. */
  #arrange(): void {
    const { source, isChat, seed } = this.settings;
    const hasTemplate = source === "real" && this.#loader.model?.hasChatTemplate;
    const holds = [source, hasTemplate && "template", hasTemplate && isChat && "chat"];
    for (const part of document.querySelectorAll<HTMLElement>("[data-for]")) {
      part.hidden = !part.dataset.for?.split(" ").some((state) => holds.includes(state));
    }
    styled(input("seed"), { digits: seed.length });
  }
}
