// The editor that stands in place of the player's source pane.
import { button, element, icon } from "../browser/dom.js";
import { Spotlight } from "../browser/source.js";
import { areEqual, loadDraft, saveDraft } from "./drafts.js";
import { download, textOf } from "./files.js";
import { Sheet } from "./sheet.js";

/** @typedef {import("./drafts.js").Draft} Draft */
/**
 * @typedef {object} Setup
 * @property {string} key names the draft
 * @property {[string, string][]} originals each file's name and text, the kernel's first
 * @property {boolean} isOpen the user may add headers and defines
 * @property {boolean} isLocked
 * @property {number} mostCharacters
 */

export class Editor {
  /** @param {Setup} setup @param {(draft: Draft) => void} onRun */
  constructor(setup, onRun) {
    this.setup = setup;
    this.onRun = onRun;
    this.originals = new Map(setup.originals);
    this.main = this.shown = setup.originals[0][0];
    /** @type {Draft} what the picture shows */
    this.ran = { files: {}, defines: "" };
    const kept = (!setup.isLocked && loadDraft(setup.key)) || this.ran;
    this.spotlight = new Spotlight();
    this.tabs = element("div", { class: "tabs" });
    this.code = element("div", { class: "code" });
    /** @type {Map<string, Sheet>} */
    this.sheets = new Map();
    for (const [name, text] of new Map([...this.originals, ...Object.entries(kept.files)]))
      this.#add(name, text);

    this.defines = element("input", {
      placeholder: "none (for example: -D N=4)",
      spellcheck: "false",
    });
    this.defines.value = kept.defines;
    this.defines.addEventListener("input", () => this.#onChange());
    this.defines.addEventListener("keydown", ({ key }) => key === "Enter" && this.run());
    const defines = element("label", { class: "defines" }, "Defines", this.defines);
    defines.hidden = !setup.isOpen || setup.isLocked;
    this.status = element("span", { class: "status", role: "status" });
    this.root = element(
      "div",
      { class: "source editor" },
      this.tabs,
      this.code,
      defines,
      this.#tools(),
    );
    this.root.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.run();
      // The page has keys of its own, and cannot see that these were typed into a field.
      if (event.target instanceof Element && event.target.matches("textarea, input"))
        event.stopPropagation();
    });
    this.#open(this.main);
  }

  /** @returns {Draft} */
  get draft() {
    const changed = [...this.sheets].filter(
      ([name, { text }]) => text !== this.originals.get(name),
    );
    const files = Object.fromEntries(changed.map(([name, { text }]) => [name, text]));
    return { files, defines: this.defines.value };
  }

  run() {
    if (this.setup.isLocked) return;
    const length = [...this.sheets.values()].reduce((sum, { text }) => sum + text.length, 0);
    if (length > this.setup.mostCharacters) return this.#refuseSize("The source");
    this.#say("Running…");
    this.onRun(this.draft);
  }

  /** @param {Draft} ran @param {import("../browser/scene.js").Remark[]} remarks */
  showOutcome(ran, remarks) {
    this.ran = ran;
    this.#showFreshness();
    for (const row of this.code.querySelectorAll(".faulty")) row.classList.remove("faulty");
    for (const remark of remarks) this.#rowAt(remark)?.classList.add("faulty");
  }

  /** It never takes the view away from someone who is typing. @param {import("../browser/source.js").Line[]} lines */
  light(lines) {
    this.spotlight.light(lines, (line) => this.#rowAt(line));
    if (!this.spotlight.lit.size || this.code.matches(":focus-within")) return;
    this.#open(lines[lines.length - 1].file);
    this.spotlight.reveal(this.code);
  }

  /** @param {string} file @param {number} line */
  goTo(file, line) {
    const sheet = this.sheets.get(file);
    if (!sheet) return;
    this.#open(file);
    this.spotlight.light([{ file, line, tone: "store" }], () => sheet.row(line));
    this.spotlight.reveal(this.code);
    sheet.putCaret(line);
  }

  /** Line numbers belong to the text that ran. @param {{file: string, line: number}} place */
  #rowAt({ file, line }) {
    const sheet = this.sheets.get(file);
    return sheet?.text === (this.ran.files[file] ?? this.originals.get(file))
      ? sheet?.row(line)
      : undefined;
  }

  #tools() {
    const picker = element("input", { type: "file", multiple: "", hidden: "" });
    picker.addEventListener("change", async () => {
      for (const file of [...(picker.files ?? [])]) await this.#upload(file);
      picker.value = "";
    });
    const run = button("Run (Ctrl+Enter)", () => this.run(), icon("play"), "Run");
    run.className = "play";
    const open = button("Open a kernel, or its headers", () => picker.click(), "Open");
    const reset = button(
      "Put the original back, or remove this header",
      () => this.#reset(),
      "Reset",
    );
    for (const each of [run, open, reset]) each.hidden = this.setup.isLocked;
    return element(
      "div",
      { class: "tools" },
      run,
      this.status,
      open,
      picker,
      button("Save this file", () => download(this.shown, this.#sheet.text), "Save"),
      reset,
      button("Widen or narrow the editor", () => this.root.classList.toggle("wide"), "↔"),
    );
  }

  get #sheet() {
    return /** @type {Sheet} */ (this.sheets.get(this.shown));
  }

  /** @param {string} name @param {string} text */
  #add(name, text) {
    const sheet = new Sheet(name, text, () => this.#onChange());
    sheet.area.readOnly = this.setup.isLocked;
    this.sheets.set(name, sheet);
    this.code.append(sheet.root);
  }

  /** @param {string} shown */
  #open(shown) {
    if (shown === this.shown && this.tabs.childElementCount) return;
    this.shown = shown;
    this.tabs.replaceChildren();
    for (const [name, sheet] of this.sheets) {
      const tab = button(`Show ${name}`, () => this.#open(name), name);
      tab.ariaPressed = String(name === shown);
      sheet.root.hidden = name !== shown;
      this.tabs.append(tab);
    }
    if (this.setup.isOpen && !this.setup.isLocked)
      this.tabs.append(button("Add a header", () => this.#newHeader(), "+ header"));
  }

  #newHeader() {
    const name = prompt("The header's name, as #include spells it:", "helpers.h")?.trim();
    if (!name) return;
    if (!this.sheets.has(name)) this.#add(name, "");
    this.#open(name);
    this.#sheet.area.focus();
    this.#onChange();
  }

  /** @param {File} file */
  async #upload(file) {
    if (file.size > 4 * this.setup.mostCharacters) return this.#refuseSize(file.name);
    const text = await textOf(file);
    if (text.includes("\0")) return this.#say(`${file.name} is not text; open an OpenCL C file.`);
    // A .cl file is the kernel, unless the kernel includes it.
    const isIncluded = [...this.sheets.values()].some((each) =>
      each.text.includes(`${file.name}"`),
    );
    const isHeader =
      /\.(h|hpp|clh|inc)$/i.test(file.name) || this.sheets.has(file.name) || isIncluded;
    const name = isHeader ? file.name : this.main;
    if (!this.sheets.has(name)) this.#add(name, "");
    this.#open(name);
    if (this.#mayDiscard()) this.#sheet.replace(text);
  }

  #reset() {
    const original = this.originals.get(this.shown);
    if (!this.#mayDiscard()) return;
    if (original !== undefined) return this.#sheet.replace(original);
    this.#sheet.root.remove();
    this.sheets.delete(this.shown);
    this.#open(this.main);
    this.#onChange();
  }

  #mayDiscard() {
    const isOurs = this.#sheet.text === (this.originals.get(this.shown) ?? "");
    return isOurs || confirm(`Discard your text in ${this.shown}?`);
  }

  #onChange() {
    this.spotlight.light([], () => undefined);
    if (saveDraft(this.setup.key, this.draft)) this.#showFreshness();
    else this.#say("This browser cannot keep your text; use Save.");
  }

  #showFreshness() {
    if (this.setup.isLocked) this.#say("Read only");
    else this.#say(areEqual(this.draft, this.ran) ? "" : "Changed since this run");
  }

  /** @param {string} what */
  #refuseSize(what) {
    const most = this.setup.mostCharacters.toLocaleString("en");
    this.#say(`${what} is past the limit of ${most} characters; shorten it.`);
  }

  /** @param {string} text */
  #say(text) {
    this.status.textContent = text;
  }
}
