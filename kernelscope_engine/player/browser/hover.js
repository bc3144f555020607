// What a cell is linked to, and the text that explains it.
import { clamp } from "./dom.js";
import { Role, panelOf, positionOf } from "./scene.js";

/**
 * Every cell that feeds this one or that it feeds, directly or not, and the links on the way.
 * @param {import("./scene.js").Scene} scene @param {number} cell
 */
export function linksOf({ links }, cell) {
  /** @type {(near: 0 | 1) => {cells: number[], hops: number[][]}} */
  const walk = (near) => {
    const [seen, hops] = [new Set([cell]), /** @type {number[][]} */ ([])];
    for (let front = new Set([cell]); front.size;) {
      const next = new Set();
      for (let i = 0; i < links.length; i += 2) {
        const far = links[i + 1 - near];
        if (!front.has(links[i + near]) || seen.has(far)) continue;
        seen.add(far);
        next.add(far);
        hops.push([links[i], links[i + 1]]);
      }
      front = next;
    }
    return { cells: [...seen].slice(1), hops };
  };
  const [back, on] = [walk(1), walk(0)];
  return { sources: back.cells, targets: on.cells, hopsBack: back.hops, hopsOn: on.hops };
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
    block: panel.blockLabels[position.block] ?? String(position.block),
    row: panel.rowLabels[position.row] ?? String(position.row),
    column: panel.columnLabels[position.column] ?? String(position.column),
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
