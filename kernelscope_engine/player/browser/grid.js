// Draws a grid, lanes or bits panel.
import { clamp, contextOf } from "./dom.js";
import { Geometry, LABEL_LINE, contains } from "./geometry.js";
import { SMALLEST_WITH_TEXT } from "./numbers.js";
import { Outline, holds, positionOf } from "./scene.js";

/** @typedef {import("./paint.js").Rect} Rect */
/** @typedef {import("./paint.js").Painter} Painter */
/** @typedef {import("./playback.js").Playback} Playback */

const ZOOM_BUTTONS_WIDTH = 48;

/** A round number of cells that spans at least `room` pixels. @type {(room: number, cell: number) => number} */
const labelEvery = (room, cell) =>
  [1, 2, 4, 5, 10, 20, 50, 100, 200, 500].find((n) => n * cell >= room) ?? 1000;

/** "item (1,2)", "(1,2)" or nothing, so that it keeps clear of its neighbours' labels.
 * @type {(label: string, width: number) => string} */
const shortened = (label, width) =>
  [label, label.slice(label.indexOf(" ") + 1)].find((each) => each.length * 4.6 <= width + 6) ?? "";

export class GridView {
  /** @param {import("./scene.js").Panel} panel @param {Rect} box */
  constructor(panel, box) {
    this.panel = panel;
    this.box = box;
    this.geometry = new Geometry(panel, box);
    this.area = this.geometry.area;
    this.isStale = true;
    this.note = panel.note;
    /** The cell last touched, where the zoom buttons aim. @type {number | undefined} */
    this.focusCell = undefined;
    this.pixels = document.createElement("canvas");
  }

  get canZoom() {
    return this.panel.kind !== "lanes" && this.geometry.fitted < SMALLEST_WITH_TEXT;
  }
  get canPan() {
    return this.geometry.zoom > 1;
  }

  /** @param {number} cell */
  rectOf(cell, rows = 1, columns = 1) {
    return this.geometry.rectOf(cell, rows, columns);
  }

  /** @param {number} x @param {number} y */
  cellAt(x, y) {
    return this.geometry.cellAt(x, y);
  }

  /** @param {number} dx @param {number} dy */
  panBy(dx, dy) {
    this.geometry.panBy(dx, dy);
    this.isStale = true;
  }

  /** @param {number} factor @param {number} x @param {number} y */
  zoomBy(factor, x, y) {
    this.geometry.zoomBy(factor, x, y);
    this.isStale = true;
  }

  /** Brings the step's cells into view. @param {Playback} playback @param {import("./playback.js").Mark[]} marks */
  follow(playback, marks) {
    if (this.panel.kind === "lanes") {
      const owners = playback.owners();
      this.geometry.showOwners(owners);
      const shown = this.geometry.blocks.length;
      this.note = shown < owners.length ? `${shown} of ${owners.length}` : this.panel.note;
      this.isStale = true;
      return;
    }
    const mark = marks.find((each) => each.outline !== Outline.WINDOW) ?? marks[0];
    if (mark) this.bringIntoView(playback, mark.cell, mark.rows, mark.columns);
  }

  /** @param {Playback} playback @param {number} cell */
  bringIntoView(playback, cell, rows = 1, columns = 1) {
    this.reveal(playback, [cell]);
    const rect = this.rectOf(cell, rows, columns);
    if (!rect) return;
    this.focusCell = cell;
    const { area } = this;
    if (
      this.canPan &&
      !(contains(area, rect.x, rect.y) && contains(area, rect.x + rect.w - 1, rect.y + rect.h - 1))
    ) {
      this.panBy(area.x + (area.w - rect.w) / 2 - rect.x, area.y + (area.h - rect.h) / 2 - rect.y);
    }
  }

  /** Turns a `lanes` panel to these cells' blocks, or back to the step's. @param {Playback} playback @param {number[]} cells */
  reveal(playback, cells) {
    if (this.panel.kind !== "lanes") return;
    const own = cells.filter((cell) => holds(this.panel, cell));
    if (own.some((cell) => this.rectOf(cell))) return;
    if (!own.length) return this.follow(playback, []);
    this.geometry.showOwners([positionOf(this.panel, own[0]).block]);
    this.isStale = true;
  }

  /** Zooms on the cells last touched, and centres them. @param {number} factor */
  zoomOnAction(factor) {
    const [x, y] = [this.area.x + this.area.w / 2, this.area.y + this.area.h / 2];
    const wasWhole = !this.canPan;
    this.zoomBy(factor, x, y);
    const rect = wasWhole && this.focusCell !== undefined && this.rectOf(this.focusCell);
    if (rect) this.panBy(x - rect.x, y - rect.y);
  }

  /** @param {Painter} painter @param {Playback} playback */
  draw(painter, playback) {
    const { geometry, area } = this;
    painter.card(this.box, this.panel.title, this.note, this.canZoom ? ZOOM_BUTTONS_WIDTH : 0);
    const isFine = geometry.cellHeight < SMALLEST_WITH_TEXT && this.panel.kind === "grid";
    if (isFine) this.#fillPixels(painter, playback);
    painter.within({ x: area.x - 1, y: area.y - 1, w: area.w + 2, h: area.h + 2 }, () => {
      geometry.blocks.forEach((block, slot) =>
        this.#drawBlock(painter, playback, block, slot, isFine),
      );
    });
    this.#drawLabels(painter);
  }

  /** Small cells are one scaled image, so that their number hardly matters. */
  #fillPixels(/** @type {Painter} */ painter, /** @type {Playback} */ playback) {
    const { across, down } = this.geometry;
    const { blocks, rows, columns, scale } = this.panel;
    const image = new ImageData(across * columns, down * rows);
    const pixels = new Uint32Array(image.data.buffer);
    for (let block = 0, cell = this.panel.first; block < blocks; block++) {
      for (let row = 0; row < rows; row++) {
        const start =
          (Math.floor(block / across) * rows + row) * image.width + (block % across) * columns;
        for (let column = 0; column < columns; column++, cell++) {
          pixels[start + column] = painter.colours.fill(
            playback.values[cell],
            playback.roles[cell],
            scale,
          ).pixel;
        }
      }
    }
    if (this.pixels.width !== image.width || this.pixels.height !== image.height) {
      Object.assign(this.pixels, { width: image.width, height: image.height });
    }
    contextOf(this.pixels).putImageData(image, 0, 0);
  }

  /**
   * @param {Painter} painter @param {Playback} playback
   * @param {number} block @param {number} slot @param {boolean} isFine
   */
  #drawBlock(painter, playback, block, slot, isFine) {
    const { geometry, panel, area } = this;
    const { context } = painter;
    const rect = geometry.blockRect(slot);
    const { cellWidth: w, cellHeight: h } = geometry;
    /** @type {(from: number, to: number, size: number, count: number) => number[]} */
    const visible = (from, to, size, count) => [
      clamp(Math.floor(from / size), 0, count),
      clamp(Math.ceil(to / size), 0, count),
    ];
    const [top, bottom] = visible(area.y - rect.y, area.y + area.h - rect.y, h, panel.rows);
    const [left, right] = visible(area.x - rect.x, area.x + area.w - rect.x, w, panel.columns);
    if (top === bottom || left === right) return;
    const seen = {
      x: rect.x + left * w,
      y: rect.y + top * h,
      w: (right - left) * w,
      h: (bottom - top) * h,
    };

    /** @type {(everyRow: number, everyColumn: number, colour: string, width: number) => void} */
    const rule = (everyRow, everyColumn, colour, width) => {
      context.fillStyle = colour;
      for (let row = top; row <= bottom && everyRow * h >= 4; row++) {
        if ((row - panel.rulesFrom[0]) % everyRow === 0 && row % panel.rows)
          context.fillRect(seen.x, rect.y + row * h - width / 2, seen.w, width);
      }
      for (let column = left; column <= right && everyColumn * w >= 4; column++) {
        if ((column - panel.rulesFrom[1]) % everyColumn === 0 && column % panel.columns)
          context.fillRect(rect.x + column * w - width / 2, seen.y, width, seen.h);
      }
    };

    if (isFine) {
      const x = (slot % geometry.across) * panel.columns + left;
      const y = Math.floor(slot / geometry.across) * panel.rows + top;
      context.imageSmoothingEnabled = h < 1;
      context.drawImage(
        this.pixels,
        x,
        y,
        right - left,
        bottom - top,
        seen.x,
        seen.y,
        seen.w,
        seen.h,
      );
      if (h >= (painter.colours.isPicture ? 10 : 5)) rule(1, 1, painter.theme.card, 1);
      context.strokeStyle = painter.theme.line;
      context.lineWidth = 1;
      context.strokeRect(rect.x, rect.y, rect.w, rect.h);
    }
    for (let row = top; row < bottom && h >= 6; row++) {
      for (let column = left; column < right; column++) {
        const cell = panel.first + (block * panel.rows + row) * panel.columns + column;
        const place = { x: rect.x + column * w, y: rect.y + row * h, w, h };
        if (isFine) painter.cue(place, playback.roles[cell]);
        else painter.cell(place, playback.values[cell], playback.roles[cell], panel);
      }
    }
    rule(
      panel.rules[0],
      panel.rules[1],
      h < 5 ? painter.theme.line : painter.theme.muted,
      h < 5 ? 0.6 : isFine ? 1 : 2,
    );
    if (geometry.footer) {
      const label = panel.blockLabels[block];
      const isCrowded = panel.kind === "lanes" && geometry.across > 1;
      painter.text(
        isCrowded ? shortened(label, rect.w) : label,
        rect.x + rect.w / 2,
        rect.y + rect.h + LABEL_LINE / 2 + 2,
        { room: geometry.across > 1 ? undefined : area.w },
      );
    }
  }

  /** Labels stay at the edge of the view while the cells pan under them. @param {Painter} painter */
  #drawLabels(painter) {
    const { geometry, panel, area } = this;
    const { cellWidth: w, cellHeight: h } = geometry;
    const edgeX = Math.max(area.x, geometry.x) - 5;
    const edgeY = Math.max(area.y, geometry.y) - LABEL_LINE / 2 - 1;
    const everyRow = labelEvery(h < 10 ? 20 : 11, h);
    const everyColumn = labelEvery(
      Math.min(panel.columnLabels.at(-1)?.length ?? 1, 4) * 5.5 + (w < 10 ? 12 : 4),
      w,
    );
    for (let down = 0; down < geometry.down && geometry.stepY >= 14; down++) {
      for (let row = 0; row < panel.rowLabels.length; row += everyRow) {
        const y = geometry.y + down * geometry.stepY + (row + 0.5) * h;
        const isCrowded = row > 0 && down + 1 < geometry.down && geometry.stepY - row * h < 11;
        if (y >= area.y && y <= area.y + area.h && !isCrowded)
          painter.text(panel.rowLabels[row], edgeX, y, { align: "right" });
      }
    }
    for (let across = 0; across < geometry.across && geometry.stepX >= 14; across++) {
      for (let column = 0; column < panel.columnLabels.length; column += everyColumn) {
        const x = geometry.x + across * geometry.stepX + (column + 0.5) * w;
        const isCrowded =
          column > 0 && across + 1 < geometry.across && geometry.stepX - column * w < 14;
        if (x >= area.x && x <= area.x + area.w && !isCrowded)
          painter.text(panel.columnLabels[column], x, edgeY);
      }
    }
    if (panel.columnLabels.length) return;
    const bit = w / panel.bitFields.reduce((sum, field) => sum + field.width, 0);
    let x = geometry.x;
    for (const field of panel.bitFields) {
      painter.text(field.name, x + (field.width * bit) / 2, edgeY);
      x += field.width * bit;
    }
  }
}
