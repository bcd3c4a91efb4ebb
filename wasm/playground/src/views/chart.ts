/** One step's two tables of bars: what each stage left, and what became of each token. */

import type { Explanation, Fate, Level, Share } from "../explain.js";
import type { Run, Step } from "../run.js";
import { byId, element, styled, tinted } from "./dom.js";
import { percent, tokenLabel, tokens, tokenWithId, whole } from "./format.js";

const CONTEXT_CHARACTERS = 36;
const RIVALS_AT_A_GLANCE = 3;
const IDLE = "changed nothing here";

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

const worth = (verb: string, share?: Share) =>
  share?.count ? [`${verb} ${whole(share.count)}, worth ${percent(share.mass)}`] : [];

function verdict(level: Level, index: number, levels: Level[]): string {
  const { isActive, removed, lowered, raised, bits } = level;
  const earlier = levels[index - 1];
  if (!earlier) return "every token has some chance";
  if (!isActive) return "is off";
  const deeds = [worth("removed", removed), worth("lowered", lowered), worth("raised", raised)];
  if (deeds.flat().length) return deeds.flat().join("; ");
  const change = bits - earlier.bits;
  if (Math.abs(change) >= 0.005) return change < 0 ? "sharpened the odds" : "flattened the odds";
  return index === levels.length - 1 ? "chose one" : IDLE;
}

function levelRow(level: Level, words: string, aside: HTMLElement | false): HTMLElement {
  const { left, removed, lowered, raised } = level;
  const moved = (lowered?.mass ?? 0) + (raised?.mass ?? 0);
  const bars = [bar("model", left.mass - moved), bar("moved", moved), bar("removed", removed.mass)];
  const row = element(
    "tr",
    {},
    heading(level.title),
    cell("plot", element("div", { class: "stack" }, ...bars), element("small", {}, words, aside)),
    cell("number", whole(left.count)),
    cell("number", level.bits.toFixed(1)),
  );
  return tinted(row, level.position);
}

function shiftNote({ level, by }: Fate["shifts"][number]): HTMLElement {
  const amount = `${by < 0 ? "−" : "+"}${Number(Math.abs(by).toPrecision(2))}`;
  return tinted(element("small", { class: "shift" }, `${level.title} ${amount}`), level.position);
}

function fateRow(name: HTMLElement, fate: Partial<Fate>, scale: number): HTMLElement {
  const { before = 0, after = 0, shifts = [], removedBy } = fate;
  const row = element(
    "tr",
    {},
    name,
    cell(
      "plot",
      bar(removedBy ? "removed" : "model", before / scale),
      !removedBy && bar("chain", after / scale),
      ...shifts.map(shiftNote),
    ),
    cell("number", percent(before)),
    removedBy
      ? cell("number remover", element("span", { class: "unseen" }, "removed by "), removedBy.title)
      : cell("number", percent(after)),
  );
  return tinted(row, removedBy?.position);
}

/** `select` charts another step. */
export function drawChart(
  run: Run,
  index: number,
  { levels, listed, rest }: Explanation,
  select: (index: number) => void,
): void {
  const { message, model, chain } = run.plan;
  const chosen = (run.steps[index] as Step).token;
  const context = run.steps.slice(0, index).reduce((all, { text }) => all + text, message.prompt);
  byId("chart-title").textContent = `How token ${index + 1} was chosen`;
  byId("chart-context").replaceChildren(
    element("bdi", {}, lastWords(context)),
    tokenLabel(model.vocabulary, chosen),
  );

  const shortcut = ({ position = -1 }: Level) => {
    const other = run.firstEffect(position);
    if (other === undefined) return false;
    const button = element("button", { class: "shortcut" }, `See token ${other + 1}`);
    button.onclick = () => select(other);
    return button;
  };
  byId("levels").replaceChildren(
    ...levels.map((level, at) => {
      const words = verdict(level, at, levels);
      return levelRow(level, words, words === IDLE && shortcut(level));
    }),
  );

  const scale = Math.max(...[...listed, rest].flatMap(({ before, after }) => [before, after]));
  const tokenRow = (fate: Fate) => {
    const row = fateRow(heading(tokenWithId(model.vocabulary, fate.token)), fate, scale);
    if (fate.token === chosen) row.setAttribute("aria-current", "true");
    return row;
  };
  const restRow = fateRow(heading(`${whole(rest.count)} more`), rest, scale);
  byId("fates").replaceChildren(...listed.map(tokenRow), restRow);
  byId("chart-note").textContent =
    `Bars are linear, and the longest is ${percent(scale)}. ` +
    `Of the last row, the chain left ${tokens(rest.left)}.` +
    (chain.at(-1)?.stage === "greedy" ? " Greedy takes the best, whatever its share." : "");

  const rivals = listed.filter(({ token }) => token !== chosen).slice(0, RIVALS_AT_A_GLANCE);
  const few = listed.filter((fate) => fate.token === chosen || rivals.includes(fate));
  byId("glance-title").textContent = `Token ${index + 1}`;
  byId("glance-fates").replaceChildren(...few.map(tokenRow));
}
