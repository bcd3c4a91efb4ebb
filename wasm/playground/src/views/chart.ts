/** One step's two tables of bars: what each stage left, and what became of each token. */

import type { Explanation, Fate, Level } from "../explain.js";
import type { Run, Step } from "../run.js";
import { byId, element, styled, tinted } from "./dom.js";
import { percent, tokenLabel, tokens, whole } from "./format.js";

const CONTEXT_CHARACTERS = 36;

const bar = (kind: string, share: number) =>
  styled(element("span", { class: `bar ${kind}` }), { share });
const cell = (kind: string, ...children: (Node | string | false)[]) =>
  element("td", { class: kind }, ...children);
const heading = (...children: (Node | string)[]) => element("th", { scope: "row" }, ...children);

function lastWords(text: string): string {
  const characters = [...text.replaceAll("\n", "↵")];
  const tail = characters.slice(-CONTEXT_CHARACTERS).join("");
  return characters.length > CONTEXT_CHARACTERS ? `…${tail.replace(/^\S* (?=\S)/, "")}` : tail;
}

function verdict(
  { isActive, removed, removedMass, bits }: Level,
  index: number,
  levels: Level[],
): string {
  const earlier = levels[index - 1];
  if (!earlier) return "every token has some chance";
  if (!isActive) return "is off";
  if (removed) return `removed ${whole(removed)}, worth ${percent(removedMass)}`;
  const change = bits - earlier.bits;
  if (Math.abs(change) < 0.005) return index === levels.length - 1 ? "chose one" : "removed none";
  return change < 0 ? "sharpened the odds" : "flattened the odds";
}

function levelRow(level: Level, index: number, levels: Level[]): HTMLElement {
  const bars = [bar("model", level.mass), bar("removed", level.removedMass)];
  const row = element(
    "tr",
    {},
    heading(level.title),
    cell(
      "plot",
      element("div", { class: "stack" }, ...bars),
      element("small", {}, verdict(level, index, levels)),
    ),
    cell("number", whole(level.count)),
    cell("number", level.bits.toFixed(1)),
  );
  return tinted(row, level.position);
}

function fateRow(name: HTMLElement, fate: Omit<Fate, "token">, scale: number): HTMLElement {
  const { before, after, removedBy } = fate;
  const row = element(
    "tr",
    {},
    name,
    cell(
      "plot",
      bar(removedBy ? "removed" : "model", before / scale),
      !removedBy && bar("chain", after / scale),
    ),
    cell("number", percent(before)),
    removedBy
      ? cell("number remover", element("span", { class: "unseen" }, "removed by "), removedBy.title)
      : cell("number", percent(after)),
  );
  return tinted(row, removedBy?.position);
}

export function drawChart(run: Run, index: number, { levels, listed, rest }: Explanation): void {
  const { prompt, model, chain } = run.plan;
  const chosen = (run.steps[index] as Step).token;
  const context = run.steps.slice(0, index).reduce((all, { text }) => all + text, prompt);
  byId("chart-title").textContent = `How token ${index + 1} was chosen`;
  byId("chart-context").replaceChildren(
    element("bdi", {}, lastWords(context)),
    tokenLabel(model.vocabulary, chosen),
  );
  byId("levels").replaceChildren(...levels.map(levelRow));

  const scale = Math.max(...[...listed, rest].flatMap(({ before, after }) => [before, after]));
  const rows = listed.map((fate) => {
    const id = element("small", { title: "The token’s id" }, ` ${fate.token}`);
    const row = fateRow(heading(tokenLabel(model.vocabulary, fate.token), id), fate, scale);
    if (fate.token === chosen) row.setAttribute("aria-current", "true");
    return row;
  });
  byId("fates").replaceChildren(
    ...rows,
    fateRow(heading(`${whole(rest.count)} more`), rest, scale),
  );
  byId("chart-note").textContent =
    `Bars are linear, and the longest is ${percent(scale)}. ` +
    `Of the last row, the chain left ${tokens(rest.left)}.` +
    (chain.at(-1)?.stage === "greedy" ? " Greedy takes the best, whatever its share." : "");
}
