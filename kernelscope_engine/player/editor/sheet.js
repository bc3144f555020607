// One file in the editor.
import { element } from "../browser/dom.js";
import { keepInView } from "../browser/source.js";
import { support } from "./language.js";
import * as cm from "./vendor/codemirror.js";

/** @typedef {{line: number, tone: string}} Lit */
/**
 * @typedef {object} Options
 * @property {import("./language.js").Dialects} dialects
 * @property {string} hint shown while there is no text
 * @property {ShadowRoot | Document} root where CodeMirror puts its styles
 * @property {boolean} isLocked
 * @property {(isTyped: boolean) => void} onChange
 */

const TIME_TO_LEAVE_MS = 60_000;

/** @type {import("@codemirror/state").StateEffectType<Lit[]>} */
const setLit = cm.StateEffect.define();
const litLines = cm.StateField.define({
  create: () => cm.Decoration.none,
  update(lit, { effects, docChanged, newDoc }) {
    const lines = effects.find((effect) => effect.is(setLit))?.value;
    if (!lines) return docChanged ? cm.Decoration.none : lit;
    const marks = /** @type {Lit[]} */ (lines).map(({ line, tone }) =>
      cm.Decoration.line({ class: `lit ${tone}` }).range(newDoc.line(line).from),
    );
    return cm.Decoration.set(marks, true);
  },
  provide: (field) => cm.EditorView.decorations.from(field),
});

const LANGUAGE = new cm.Compartment();
const KEYS = cm.keymap.of([
  { key: "Mod-Enter", run: () => true }, // the editor around it runs the kernel
  ...cm.closeBracketsKeymap,
  ...cm.searchKeymap,
  { key: "Escape", run: (view) => (view.setTabFocusMode(TIME_TO_LEAVE_MS), true) },
  ...cm.defaultKeymap,
  ...cm.historyKeymap,
  ...cm.lintKeymap,
  cm.indentWithTab,
]);

export class Sheet {
  /** @param {string} name @param {string} text @param {Options} options */
  constructor(name, text, { dialects, hint, root, isLocked, onChange }) {
    this.dialects = dialects;
    this.language = "";
    this.isLocked = isLocked;
    /** @type {Lit[]} */
    this.lit = [];
    this.root = element("div", { class: "sheet" });
    this.view = new cm.EditorView({
      parent: this.root,
      doc: text,
      root,
      extensions: [
        cm.lineNumbers(),
        cm.lintGutter(),
        cm.highlightSpecialChars(),
        cm.history(),
        cm.search({ top: true }),
        cm.bracketMatching(),
        cm.closeBrackets(),
        cm.indentOnInput(),
        LANGUAGE.of([]),
        hint ? cm.placeholder(hint) : [],
        litLines,
        KEYS,
        cm.EditorState.readOnly.of(isLocked),
        cm.EditorView.contentAttributes.of({
          "aria-label": `${name}. Tab indents; press Escape first to leave with it.`,
        }),
        cm.EditorView.scrollHandler.of((_view, _range, { y }) => y === "end" && this.#showLit()),
        cm.EditorView.updateListener.of(({ docChanged, transactions }) => {
          if (!docChanged) return;
          this.text = this.view.state.doc.toString();
          const isWhole = (/** @type {import("@codemirror/state").Transaction} */ each) =>
            each.isUserEvent("input.paste") || each.isUserEvent("replace");
          onChange(!transactions.some(isWhole));
        }),
      ],
    });
    this.text = this.view.state.doc.toString();
  }

  /** As one step that can be undone. @param {string} text */
  replace(text) {
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      selection: { anchor: 0 },
      scrollIntoView: true,
      userEvent: "replace",
    });
    this.view.focus();
  }

  /** @param {string} language */
  colourAs(language) {
    if (language === this.language) return;
    this.language = language;
    this.view.dispatch({ effects: LANGUAGE.reconfigure(support(this.dialects, language)) });
  }

  find() {
    cm.openSearchPanel(this.view);
  }

  /** @param {Lit[]} lines */
  light(lines) {
    if (!lines.length && !this.lit.length) return;
    const tones = new Map(lines.map(({ line, tone }) => [line, tone]));
    this.lit = [...tones].map(([line, tone]) => ({ line, tone })).filter((lit) => this.#has(lit));
    this.view.dispatch({ effects: setLit.of(this.lit) });
  }

  reveal() {
    const last = this.lit.at(-1);
    if (!last) return;
    const { from } = this.view.state.doc.line(last.line);
    this.view.dispatch({ effects: cm.EditorView.scrollIntoView(from, { y: "end" }) });
  }

  /** @param {import("../browser/scene.js").Remark[]} remarks */
  mark(remarks) {
    const diagnostics = remarks
      .filter((remark) => this.#has(remark))
      .map(({ line, label, text, is_note }) => ({
        ...this.#codeOf(line),
        severity: /** @type {"warning" | "error"} */ (is_note ? "warning" : "error"),
        message: `${label}: ${text}`,
      }));
    this.view.dispatch(cm.setDiagnostics(this.view.state, diagnostics));
  }

  /** @param {number} line */
  putCaret(line) {
    if (this.#has({ line })) this.view.dispatch({ selection: { anchor: this.#codeOf(line).from } });
  }

  /** @param {{line: number}} place */
  #has({ line }) {
    return line >= 1 && line <= this.view.state.doc.lines;
  }

  /** A line without its indentation. @param {number} line */
  #codeOf(line) {
    const { text, to } = this.view.state.doc.line(line);
    return { from: to - text.trimStart().length, to };
  }

  /** In place of CodeMirror's own scrolling, which would move the page too. */
  #showLit() {
    const { view } = this;
    const lines = this.lit.filter((lit) => this.#has(lit));
    const blocks = lines.map(({ line }) => view.lineBlockAt(view.state.doc.line(line).from));
    keepInView(view.scrollDOM, blocks);
    return true;
  }
}
