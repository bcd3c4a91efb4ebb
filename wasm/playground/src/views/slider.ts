/** A slider with a number field beside it. */

import type { Parameter } from "../stages.js";
import { element } from "./dom.js";

interface Slider extends Pick<Parameter, "label" | "min" | "max" | "step"> {
  id: string;
  /** For screen readers, which do not see the card around it. */
  name: string;
  value: number;
}

export function slider(
  { id, label, name, value, min, max, step }: Slider,
  onInput: (value: number, control: Element) => void,
): HTMLElement {
  const shared = { value: !Number.isNaN(value) && value, step, "aria-label": name };
  const range = element("input", { type: "range", min, max, ...shared });
  const field = element("input", { type: "number", id, ...shared });
  for (const [source, twin] of [[range, field] as const, [field, range] as const]) {
    source.oninput = () => {
      if (source.value) twin.value = source.value;
      onInput(source.valueAsNumber, source);
    };
  }
  return element("div", { class: "slider" }, element("label", { for: id }, label), range, field);
}
