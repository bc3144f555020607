// The kernel's source, with the step's lines lit.
import { button, element } from "./dom.js";
import { gutterFor, rowOf, tokenised } from "./highlight.js";
import { Outline } from "./scene.js";

/** @typedef {{file: string, line: number, tone: string}} Line */

const TONES = { [Outline.LOAD]: "load", [Outline.STORE]: "store" };

/** @param {import("./scene.js").Scene} scene @param {number[]} actions @returns {Line[]} */
export function linesOf({ sources, actions: { file, line, marks } }, actions) {
  return actions.map((action) => ({
    file: sources[file[action]].file,
    line: line[action],
    tone: TONES[marks.outline[marks.starts[action]]] ?? "change",
  }));
}

/** Lights rows, and scrolls them into view. */
export class Spotlight {
  /** @type {Set<HTMLElement>} */
  lit = new Set();

  /** @param {Line[]} lines @param {(line: Line) => HTMLElement | undefined} rowAt */
  light(lines, rowAt) {
    const clear = (/** @type {HTMLElement} */ row) =>
      row.classList.remove("lit", "load", "store", "change");
    this.lit.forEach(clear);
    this.lit.clear();
    for (const line of lines) {
      const row = rowAt(line);
      if (!row) continue;
      clear(row);
      row.classList.add("lit", line.tone);
      this.lit.add(row);
    }
  }

  /** @param {HTMLElement} code */
  reveal(code) {
    const rows = [...this.lit].filter((row) => row.offsetParent);
    if (!rows.length) return;
    const tops = rows.map((row) => row.offsetTop);
    const [top, bottom] = [Math.min(...tops), Math.max(...tops) + 2 * rows[0].offsetHeight];
    if (top < code.scrollTop || bottom > code.scrollTop + code.clientHeight) {
      code.scrollTop = Math.min(top, (top + bottom - code.clientHeight) / 2);
    }
  }
}

export class SourcePane {
  /** @param {import("./scene.js").Scene} scene */
  constructor({ sources, findings }) {
    this.files = new Map(
      sources.map(({ file, text }) => [file, tokenised(text.trimEnd()).map(rowOf)]),
    );
    for (const finding of findings) this.#rowAt(finding)?.classList.add("faulty");
    this.tabs = sources.map(({ file }) => button(`Show ${file}`, () => this.#open(file), file));
    this.code = element("div", {
      class: "code",
      tabindex: "0",
      role: "region",
      "aria-label": "Kernel source",
    });
    this.root = element(
      "div",
      { class: "source" },
      element("div", { class: "tabs" }, ...this.tabs),
      this.code,
    );
    this.spotlight = new Spotlight();
    this.shown = "";
    this.#open(sources[0].file);
  }

  /** @param {Line[]} lines */
  light(lines) {
    this.spotlight.light(lines, (line) => this.#rowAt(line));
    if (!lines.length) return;
    this.#open(lines[lines.length - 1].file);
    this.spotlight.reveal(this.code);
  }

  /** @param {string} file @param {number} line */
  goTo(file, line) {
    if (this.files.has(file)) this.light([{ file, line, tone: "store" }]);
  }

  /** @param {{file: string, line: number}} place */
  #rowAt({ file, line }) {
    return this.files.get(file)?.[line - 1];
  }

  /** @param {string} file */
  #open(file) {
    const rows = this.files.get(file) ?? [];
    if (file === this.shown) return;
    this.shown = file;
    this.code.replaceChildren(...rows);
    this.code.style.setProperty("--gutter", gutterFor(rows.length));
    for (const tab of this.tabs) tab.ariaPressed = String(tab.textContent === file);
  }
}
