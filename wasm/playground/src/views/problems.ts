/** Errors, each beside what caused it. */

import { messageOf, Problem } from "../settings.js";
import { byId } from "./dom.js";

export function clearProblems(): void {
  for (const note of document.querySelectorAll(".problem:not(#problem-load)")) {
    note.replaceChildren();
  }
  for (const field of document.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-errormessage");
  }
}

export function showProblem(error: unknown): void {
  const general = byId("problem-text");
  if (!(error instanceof Problem)) return general.replaceChildren(messageOf(error));
  const { place, detail, message } = error;
  const isStage = typeof place === "number";
  const note = isStage || place === "grammar" ? byId(`problem-${place}`) : general;
  general.textContent = `Correct ${isStage ? `stage ${place + 1}` : "the grammar"} to go on.`;
  note.textContent = message;
  const field = document.getElementById(isStage ? `value-${place}-${detail}` : place);
  field?.setAttribute("aria-invalid", "true");
  field?.setAttribute("aria-errormessage", note.id);
}
