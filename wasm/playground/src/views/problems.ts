/** Errors, each beside what caused it. */

import { messageOf, Problem } from "../problem.js";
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

/** The id of the field for a parameter or an entry. */
export const fieldId = (place: Problem["place"], detail: string): string =>
  `value-${place}-${detail}`;

export function showProblem(error: unknown): void {
  const tell = (summary: string) => {
    for (const id of ["problem-text", "problem-glance"]) byId(id).textContent = summary;
  };
  if (!(error instanceof Problem)) return tell(messageOf(error));
  const { place, detail, message } = error;
  const own = document.getElementById(`problem-${place}`);
  const name = typeof place === "number" ? `stage ${place + 1}` : "the rules";
  tell(own ? `Correct ${name} to go on.` : message);
  own?.replaceChildren(message);
  const id = typeof detail === "string" ? fieldId(place, detail) : String(place);
  document.getElementById(id)?.setAttribute("aria-invalid", "true");
  document.getElementById(id)?.setAttribute("aria-errormessage", own?.id ?? "problem-text");
}
