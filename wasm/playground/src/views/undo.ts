/** The buttons and keys for undo and redo, and the news of the last edit. */

import type { Settings } from "../settings.js";
import type { Undo } from "../undo.js";
import { byId } from "./dom.js";

const BUTTONS = [
  ["undo", -1],
  ["redo", 1],
] as const;

/** These have an undo of their own. */
const TYPED_IN = "textarea, input:not([type=range], [type=radio], [type=checkbox])";

export class UndoView {
  constructor(
    readonly undo: Undo,
    onTake: (settings: Settings) => void,
  ) {
    const take = (step: -1 | 1) => {
      const settings = undo.take(step);
      if (settings) onTake(settings);
    };
    for (const [id, step] of BUTTONS) byId(id).onclick = () => take(step);
    addEventListener("keydown", (event) => {
      const isChord = (event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key);
      if (!isChord || (event.target as Element).matches(TYPED_IN)) return;
      event.preventDefault();
      take(event.shiftKey || event.key === "y" ? 1 : -1);
    });
  }

  render(news = ""): void {
    // Not `disabled`, which would lose the keyboard's place.
    for (const [id, step] of BUTTONS) byId(id).ariaDisabled = String(!this.undo.has(step));
    byId("news").textContent = news;
  }
}
