/** Building elements. Strings always become text nodes, so nothing is ever read as markup. */

type Attributes = Record<string, string | number | boolean | undefined>;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Node | string | false | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    made.setAttribute(name, value === true ? "" : String(value));
  }
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** An element of index.html. */
export const byId = <Type extends HTMLElement = HTMLElement>(id: string): Type =>
  document.getElementById(id) as Type;

/** Sets the custom properties that style.css reads. */
export function styled<Type extends HTMLElement>(
  target: Type,
  properties: Record<string, string | number>,
): Type {
  for (const [name, value] of Object.entries(properties)) {
    target.style.setProperty(`--${name}`, String(value));
  }
  return target;
}

/** Gives an element the colour of the stage at a position. */
export const tinted = <Type extends HTMLElement>(target: Type, position?: number): Type =>
  styled(target, { stage: `var(--stage-${position === undefined ? "first" : position % 6})` });

/** Fills a list of examples. The function returned shows its heading again. */
export function examples<T>(id: string, all: Record<string, T>, use: (one: T) => void): () => void {
  const select = byId<HTMLSelectElement>(id);
  select.append(...Object.keys(all).map((name) => option(name)));
  select.onchange = () => {
    const { value } = select;
    use(all[value] as T);
    select.value = value;
  };
  return () => (select.value = "");
}

export const option = (value: string, label = value): HTMLOptionElement =>
  element("option", { value }, label);

/**
 * Handles a button that moves what lies under the pointer. The second half of a double click would
 * land on something else, and so goes nowhere.
 */
export function onReshape(button: HTMLElement, act: () => void): void {
  button.onclick = () => {
    act();
    const over = new AbortController();
    const swallow = (event: MouseEvent) => {
      if (event.detail < 2) return over.abort();
      event.preventDefault();
      event.stopPropagation();
    };
    for (const type of ["mousedown", "click"] as const) {
      addEventListener(type, swallow, { capture: true, signal: over.signal });
    }
  };
}

/** Makes such a button. */
export function reshaper(attributes: Attributes, label: string, act: () => void): HTMLElement {
  const button = element("button", attributes, label);
  onReshape(button, act);
  return button;
}
