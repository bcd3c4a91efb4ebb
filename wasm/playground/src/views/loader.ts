/** The form that loads a real model. Nothing is fetched until it is used. */

import type { Model } from "../models/model.js";
import type { Origin, Progress } from "../models/protocol.js";
import { loadReal } from "../models/real.js";
import { messageOf } from "../settings.js";
import { byId } from "./dom.js";

const value = (id: string) => byId<HTMLInputElement>(id).value.trim();
const megabytes = (bytes: number) => (bytes / 1e6).toFixed(0);

export class Loader {
  model?: Model;
  #owner = new AbortController();

  constructor(readonly onChange: () => void) {
    const dtype = () => value("dtype") as Origin["dtype"];
    byId("loader").onsubmit = (event) => {
      event.preventDefault();
      const [hub, repository] = [value("hub"), value("repository")];
      void this.#load({ dtype: dtype(), hub, repository }, repository);
    };
    const picker = byId<HTMLInputElement>("folder");
    byId("open-folder").onclick = () => picker.click();
    picker.onchange = () => {
      const chosen = [...(picker.files ?? [])];
      const folder = chosen[0]?.webkitRelativePath.split("/")[0] ?? "";
      const inside = (file: File) => file.webkitRelativePath.slice(folder.length + 1);
      const files = new Map(chosen.map((file) => [inside(file), file]));
      // So that the same folder can be chosen again, with other weights.
      picker.value = "";
      void this.#load({ dtype: dtype(), files }, folder);
    };
    byId("cancel-load").onclick = () => {
      this.#owner.abort();
      this.#report("Cancelled.");
      byId("load").focus();
    };
  }

  #report(status: string, isLoading = false, problem = ""): void {
    byId("load-status").textContent = status;
    byId("loading").hidden = !isLoading;
    byId("problem-load").textContent = problem;
  }

  async #load(origin: Origin, name: string): Promise<void> {
    // Two models may not fit in memory, so the old one goes first.
    this.#owner.abort();
    const { signal } = (this.#owner = new AbortController());
    this.model = undefined;
    this.onChange();

    const [bar, amount] = [byId<HTMLProgressElement>("progress"), byId("load-amount")];
    const onProgress = ({ loaded, total }: Progress) => {
      bar.value = total ? loaded / total : 0;
      amount.textContent = `${megabytes(loaded)} of ${megabytes(total)} MB`;
    };
    bar.removeAttribute("value");
    amount.textContent = "";
    this.#report(`Loading ${name}…`, true);
    try {
      const model = await loadReal(origin, onProgress, signal);
      if (signal.aborted) return;
      this.model = model;
      this.#report(`Loaded ${name}.`);
      this.onChange();
    } catch (error) {
      if (signal.aborted) return;
      this.#owner.abort();
      const advice = "It needs config.json, tokenizer.json and the chosen weights under onnx/.";
      this.#report("", false, `Cannot load ${name}. ${advice} (${messageOf(error)})`);
    }
  }
}
