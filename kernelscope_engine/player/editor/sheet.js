// One file in the editor: a transparent text area over its coloured rows.
import { element } from "../browser/dom.js";
import { gutterFor, rowOf, tokenised } from "../browser/highlight.js";

const INDENT = "  ";

export class Sheet {
  /** @param {string} name @param {string} text @param {() => void} onChange */
  constructor(name, text, onChange) {
    this.area = element("textarea", {
      "aria-label": `${name}. Tab indents; press Escape first to leave with it.`,
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
      autocorrect: "off",
      wrap: "off",
    });
    this.area.value = text;
    this.rows = element("div", { "aria-hidden": "true" });
    this.root = element("div", { class: "sheet" }, this.rows, this.area);
    /** @type {string[]} what each row shows, so that a keystroke redraws few */
    this.drawn = [];
    this.tabLeaves = false;
    this.area.addEventListener("input", () => (this.#draw(), onChange()));
    this.area.addEventListener("keydown", (event) => this.#onKey(event));
    // It is as large as its text, so only the pane around it should scroll.
    this.area.addEventListener("scroll", () => this.area.scrollTo(0, 0));
    this.#draw();
  }

  get text() {
    return this.area.value;
  }

  /** As one step that can be undone. @param {string} text */
  replace(text) {
    this.area.focus();
    this.area.select();
    this.#type(text);
    this.putCaret(1);
  }

  /** @param {number} line */
  row(line) {
    return /** @type {HTMLElement | undefined} */ (this.rows.children[line - 1]);
  }

  /** @param {number} line */
  putCaret(line) {
    const lines = this.text.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    const at = start + Math.max(0, (lines[line - 1] ?? "").search(/\S/));
    this.area.setSelectionRange(at, at);
  }

  #draw() {
    const lines = tokenised(this.text);
    const [before, now] = [this.drawn, lines.map((pieces) => JSON.stringify(pieces))];
    const most = Math.min(before.length, now.length);
    let [head, tail] = [0, 0];
    while (head < most && before[head] === now[head]) head++;
    while (tail < most - head && before.at(-1 - tail) === now.at(-1 - tail)) tail++;
    for (let i = head; i < before.length - tail; i++) this.rows.children[head].remove();
    const next = this.rows.children[head] ?? null;
    for (const pieces of lines.slice(head, lines.length - tail))
      this.rows.insertBefore(rowOf(pieces), next);
    this.drawn = now;
    this.root.style.setProperty("--gutter", gutterFor(lines.length));
  }

  /** Only `execCommand` keeps the browser's undo history. @param {string} text */
  #type(text) {
    if (document.execCommand(text ? "insertText" : "delete", false, text)) return;
    this.area.setRangeText(text, this.area.selectionStart, this.area.selectionEnd, "end");
    this.area.dispatchEvent(new Event("input"));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { area, text, tabLeaves } = this;
    if (event.key !== "Shift") this.tabLeaves = event.key === "Escape";
    if (area.readOnly || event.ctrlKey || event.metaKey || event.altKey || event.isComposing)
      return;
    const { selectionStart: from, selectionEnd: to } = area;
    const lineStart = text.slice(0, from).lastIndexOf("\n") + 1;
    if (event.key === "Enter") {
      const line = text.slice(lineStart, from);
      this.#type(`\n${/^[ \t]*/.exec(line)?.[0]}${line.trimEnd().endsWith("{") ? INDENT : ""}`);
    } else if (event.key !== "Tab" || tabLeaves) return;
    else if (from === to && !event.shiftKey) this.#type(INDENT);
    else {
      const end = to + /** @type {RegExpExecArray} */ (/^.*/.exec(text.slice(to)))[0].length;
      const block = text.slice(lineStart, end);
      const moved = event.shiftKey
        ? block.replace(/^( {1,2}|\t)/gm, "")
        : block.replace(/^(?=.)/gm, INDENT);
      if (moved !== block) {
        area.setSelectionRange(lineStart, end);
        this.#type(moved);
        area.setSelectionRange(lineStart, lineStart + moved.length);
      }
    }
    event.preventDefault();
  }
}
