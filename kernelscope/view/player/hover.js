// What a cell is linked to, and the text that explains it.
import { clamp } from "./dom.js";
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
const written = (value) =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(7))).replace(/^-/, "−");

/** @param {import("./playback.js").Playback} playback @param {number} cell */
export function explain(playback, cell) {
  const panel = panelOf(playback.scene, cell);
  const position = { ...positionOf(panel, cell), cell: cell - panel.first };
  const isAwaited =
    playback.roles[cell] === Role.EMPTY && !Number.isNaN(playback.finalValues[cell]);
  /** @type {Record<string, string>} */
  const always = {
    value: written((isAwaited ? playback.finalValues : playback.values)[cell]),
    address: String((panel.addresses?.[position.cell] ?? 0) * panel.elementBytes),
    block: panel.blockLabels[position.block],
    row: panel.rowLabels[position.row],
    column: panel.columnLabels[position.column],
  };
  /** @type {(sum: number, name: string) => number} */
  const add = (sum, name) => sum + panel.fields[name].values[position[panel.fields[name].per]];
  const template = panel.hover[playback.finalRoles[cell]] ?? panel.hover[Role.DATA] ?? "{value}";
  const text = template.replace(
    /\{([\w+]+)\}/g,
    (_, names) => always[names] ?? written(names.split("+").reduce(add, 0)),
  );
  return isAwaited ? `${text}\nNot yet written at this step.` : text;
}

/** @typedef {import("./paint.js").Rect} Rect */

/**
 * Where a tooltip hides the fewest lit cells, and then lies nearest its own.
 * @param {Rect} cell @param {{w: number, h: number}} size @param {Rect[]} lit @param {{w: number, h: number}} figure
 */
export function clearSpot(cell, { w, h }, lit, figure) {
  const gap = 22;
  let best = { x: 0, y: 0, cost: Infinity };
  for (const wantedX of [cell.x - w / 2, cell.x + cell.w + gap, cell.x - w - gap, 0, figure.w]) {
    for (const wantedY of [
      cell.y + cell.h + gap,
      cell.y - h - gap,
      0,
      figure.h / 2,
      figure.h - 1.6 * h,
      figure.h,
    ]) {
      const [x, y] = [clamp(wantedX, 0, figure.w - w), clamp(wantedY, 0, figure.h - h)];
      const hidden = lit.filter(
        (r) => r.x < x + w + 6 && x - 6 < r.x + r.w && r.y < y + h + 6 && y - 6 < r.y + r.h,
      );
      const cost =
        2000 * hidden.length +
        Math.hypot(x + w / 2 - cell.x, y + h / 2 - cell.y) +
        (y < cell.y ? 250 : 0);
      if (cost < best.cost) best = { x, y, cost };
    }
  }
  return best;
}
