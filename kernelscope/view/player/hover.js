// What a cell is linked to, and the text that explains it.
import { Role, panelOf, positionOf } from "./scene.js";

/** @param {import("./scene.js").Scene} scene @param {number} cell */
export function linksOf({ links }, cell) {
  const [sources, targets] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  for (let i = 0; i < links.length; i += 2) {
    if (links[i] === cell) targets.push(links[i + 1]);
    if (links[i + 1] === cell) sources.push(links[i]);
  }
  return { sources, targets };
}

/** @type {(value: number) => string} */
const written = (value) => String(Number.isInteger(value) ? value : Number(value.toPrecision(7))).replace(/^-/, "−");

/** @param {import("./playback.js").Playback} playback @param {number} cell */
export function explain(playback, cell) {
  const panel = panelOf(playback.scene, cell);
  const position = { ...positionOf(panel, cell), cell: cell - panel.first };
  const isUnwritten = playback.roles[cell] === Role.EMPTY;
  /** @type {Record<string, string>} */
  const always = {
    value: isUnwritten ? "not written yet" : written(playback.values[cell]),
    address: String((panel.addresses?.[position.cell] ?? 0) * panel.elementBytes),
    block: panel.blockLabels[position.block],
    row: panel.rowLabels[position.row],
    column: panel.columnLabels[position.column],
  };
  /** @type {(sum: number, name: string) => number} */
  const add = (sum, name) => sum + panel.fields[name].values[position[panel.fields[name].per]];
  const template = panel.hover[playback.finalRoles[cell]] ?? panel.hover[Role.DATA] ?? "{value}";
  return template.replace(/\{([\w+]+)\}/g, (_, names) => always[names] ?? written(names.split("+").reduce(add, 0)));
}
