/** The few lines of the text that stay in view above the controls, on a narrow screen. */

import { byId, element } from "./dom.js";

/** Marks where `text` parts from the one before the edit, and scrolls there. */
export function glanceAt(text: string, earlier: string): void {
  const [characters, old] = [[...text], [...earlier]];
  const parting = earlier ? characters.findIndex((character, at) => character !== old[at]) : -1;
  const same = parting < 0 ? text : characters.slice(0, parting).join("");
  const [box, mark] = [byId("glance-text"), element("mark", {}, text.slice(same.length))];
  box.replaceChildren(same, mark);
  if (parting >= 0) box.scrollTop = mark.offsetTop - box.clientHeight / 3;
}
