/**
 * The form that loads a real model. Nothing is fetched until it is used. The settings name the
 * model that is in use, and follow the form only while there is none.
 */

import type { Model } from "../models/model.js";
import type { Origin, Progress } from "../models/protocol.js";
import { loadReal } from "../models/real.js";
import { messageOf } from "../problem.js";
import { type Named, type OnEdit, type Settings, WEIGHTS, type Weights } from "../settings.js";
import { byId, option } from "./dom.js";

const FIELDS = ["repository", "hub", "weights"] as const;

const input = (id: string) => byId<HTMLInputElement>(id);
const megabytes = (bytes: number) => (bytes / 1e6).toFixed(0);

const nameOf = ({ folder, repository }: Named) => (folder ? `the folder ${folder}` : repository);
const describe = (named: Named) => `${nameOf(named)} (${WEIGHTS[named.weights].title})`;
const identity = (named: Named) => describe(named) + (named.folder ? "" : named.hub);

const inForm = (folder = ""): Named => ({
  hub: input("hub").value.trim(),
  repository: input("repository").value.trim(),
  folder,
  weights: input("weights").value as Weights,
});

export class Loader {
  /** Aborting an `owner` frees its model. */
  #loaded?: { model: Model; named: Named; owner: AbortController };
  #loading?: { named: Named; owner: AbortController };

  constructor(
    readonly settings: Settings,
    readonly onEdit: OnEdit,
  ) {
    input("weights").append(...Object.entries(WEIGHTS).map(([key, it]) => option(key, it.title)));
    for (const id of FIELDS) {
      input(id).oninput = () => {
        if (this.model) return;
        settings.real = inForm(id === "weights" ? settings.real.folder : "");
        this.#report();
        onEdit({ control: input(id) });
      };
    }
    byId("loader").onsubmit = (event) => {
      event.preventDefault();
      void this.#load(inForm());
    };
    const picker = input("folder");
    byId("open-folder").onclick = () => picker.click();
    picker.onchange = () => {
      const chosen = [...(picker.files ?? [])];
      const folder = chosen[0]?.webkitRelativePath.split("/")[0];
      const inside = (file: File) => file.webkitRelativePath.replace(/^.*?\//, "");
      // So that the same folder can be chosen again, with other weights.
      picker.value = "";
      if (folder) void this.#load(inForm(folder), new Map(chosen.map((it) => [inside(it), it])));
    };
    byId("cancel-load").onclick = () => {
      this.#abandon();
      byId("load").focus();
    };
  }

  /** None unless the one that the settings name has been loaded. */
  get model(): Model | undefined {
    const loaded = this.#loaded;
    const isNamed = loaded && identity(loaded.named) === identity(this.settings.real);
    return isNamed ? loaded.model : undefined;
  }

  render(): void {
    for (const id of FIELDS) input(id).value = this.settings.real[id];
    this.#report();
  }

  #status(): string {
    const { real } = this.settings;
    if (this.#loading) return `Loading ${describe(this.#loading.named)}…`;
    if (this.model) return `Using ${describe(real)}.`;
    if (real.folder) return `These settings are for ${describe(real)}. Open it.`;
    return this.#loaded ? "This model is not loaded yet." : "No model is loaded yet.";
  }

  #report(problem = ""): void {
    byId("load-status").textContent = this.#status();
    byId("loading").hidden = !this.#loading;
    byId("problem-load").textContent = problem;
  }

  #abandon(problem?: string): void {
    this.#loading?.owner.abort();
    this.#loading = undefined;
    this.#report(problem);
  }

  /** The model in use stays until the new one works. */
  async #load(named: Named, files?: Origin["files"]): Promise<void> {
    this.#abandon();
    const { owner } = (this.#loading = { named, owner: new AbortController() });
    this.#report();
    showProgress({ loaded: 0, total: 0 });
    try {
      const model = await loadReal({ ...named, files }, showProgress, owner.signal);
      if (owner.signal.aborted) return;
      this.#loaded?.owner.abort();
      [this.#loaded, this.#loading] = [{ model, named, owner }, undefined];
      this.settings.real = { ...named };
      this.render();
      this.onEdit();
    } catch (error) {
      if (!owner.signal.aborted) this.#abandon(`Cannot load ${nameOf(named)}. ${messageOf(error)}`);
    }
  }
}

function showProgress({ loaded, total }: Progress): void {
  const bar = byId<HTMLProgressElement>("progress");
  const isUnderWay = loaded < total;
  if (isUnderWay) bar.value = loaded / total;
  else bar.removeAttribute("value");
  const amount = megabytes(loaded) + (isUnderWay ? ` of ${megabytes(total)}` : "");
  byId("load-amount").textContent = loaded ? `${amount} MB` : "";
}
