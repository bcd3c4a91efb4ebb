/** The choice of model, and the prompt, seed and length. It edits the settings in place. */

import type { Model } from "../models/model.js";
import { loadRecordings, type Recording } from "../models/recorded.js";
import { type Settings, SOURCES } from "../settings.js";
import { byId, option } from "./dom.js";
import { Loader } from "./loader.js";

const input = (id: string) => byId<HTMLInputElement>(id);

export class SourceView {
  readonly #loader: Loader;
  #recordings?: Promise<Recording[]>;

  constructor(
    readonly settings: Settings,
    readonly tiny: Model,
    onChange: () => void,
  ) {
    this.#loader = new Loader(onChange);
    const bind = (id: string, read: (field: HTMLInputElement) => Partial<Settings>) => {
      input(id).oninput = () => {
        Object.assign(settings, read(input(id)));
        this.#showParts();
        onChange();
      };
    };
    for (const source of SOURCES) bind(`source-${source}`, () => ({ source }));
    bind("row", ({ value }) => ({ row: Number(value) }));
    bind("prompt", ({ value }) => ({ prompt: value }));
    bind("seed", ({ value }) => ({ seed: value.trim() }));
    bind("length", ({ valueAsNumber }) => ({ length: valueAsNumber }));
    bind("repository", ({ value }) => ({ repository: value.trim() }));
  }

  render(): void {
    const { settings } = this;
    input(`source-${settings.source}`).checked = true;
    for (const id of ["row", "prompt", "seed", "length", "repository"] as const) {
      input(id).value = String(settings[id]);
    }
    this.#showParts();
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

  #showParts(): void {
    for (const part of document.querySelectorAll<HTMLElement>("[data-for]")) {
      part.hidden = !part.dataset.for?.includes(this.settings.source);
    }
  }
}
