// The editor that stands in place of the player's source pane.
import { button, element, icon } from "../browser/dom.js";
import { changedArguments, changedFiles, listing } from "./changes.js";
import { Shelf, Slot, areEqual } from "./drafts.js";
import { download, textOf } from "./files.js";
import { Sheet } from "./sheet.js";

/** @typedef {import("./drafts.js").Draft} Draft */
/**
 * @typedef {object} Setup
 * @property {string} key names the draft
 * @property {[string, string][]} originals each file's name and text, the kernel's first
 * @property {import("./drafts.js").Texts} digests of the originals
 * @property {import("./drafts.js").Texts | null} released the same, for a draft that records none
 * @property {import("./language.js").Dialect} dialect
 * @property {boolean} isOpen the user may add headers and defines
 * @property {boolean} isLocked
 * @property {number} mostCharacters
 */

const CANNOT_KEEP = "This browser cannot keep your text; use Save.";

export class Editor {
  /** @param {Setup} setup @param {ShadowRoot} shadow @param {(draft: Draft) => void} onRun */
  constructor(setup, shadow, onRun) {
    this.setup = setup;
    this.shadow = shadow;
    this.onRun = onRun;
    this.originals = new Map(setup.originals);
    this.main = this.shown = setup.originals[0][0];
    /** @type {Draft} what the picture shows */
    this.ran = { files: {}, defines: "" };
    this.slot = new Slot(`kernelscope draft ${setup.key}`);
    this.isKept = true;
    this.shelf = new Shelf(setup.key);
    /** @type {import("./drafts.js").Kept} */
    const kept = (!setup.isLocked && this.slot.load()) || this.ran;
    const isEdited = Object.keys(kept.files).length > 0;
    this.base = (isEdited && (kept.base ?? setup.released)) || setup.digests;
    this.tabs = element("div", { class: "tabs" });
    this.code = element("div", { class: "sheets" });
    /** @type {Map<string, Sheet>} */
    this.sheets = new Map();
    for (const [name, text] of new Map([...this.originals, ...Object.entries(kept.files)]))
      this.#add(name, text);
    this.#addShelved();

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
    this.news = element("p");
    this.notice = element(
      "div",
      { class: "notice", role: "status" },
      this.news,
      button("Start from today's kernel", () => this.#startAfresh(), "Start from today's kernel"),
      button("Go on with mine", () => this.#adopt(), "Go on with mine"),
    );
    this.root = element(
      "div",
      { class: "source editor" },
      this.notice,
      this.tabs,
      this.code,
      defines,
      this.#tools(),
    );
    this.root.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.run();
      // The page has keys of its own, and cannot see that these were typed into a field.
      if (event.target instanceof Element && event.target.matches(".cm-editor *, input"))
        event.stopPropagation();
    });
    this.#showNotice();
    this.#open(this.notice.hidden ? this.main : Object.keys(kept.files)[0]);
  }

  destroy() {
    for (const { view } of this.sheets.values()) view.destroy();
  }

  /** @returns {Draft} */
  get draft() {
    const changed = [...this.sheets].filter(
      ([name, { text, isLocked }]) => !isLocked && text !== this.originals.get(name),
    );
    const files = Object.fromEntries(changed.map(([name, { text }]) => [name, text]));
    return { files, defines: this.defines.value };
  }

  run() {
    if (this.setup.isLocked) return;
    if (!this.setup.isOpen && this.#changedArguments())
      return this.#say("Not run: the arguments differ.");
    const texts = Object.values({ ...Object.fromEntries(this.originals), ...this.draft.files });
    const length = texts.reduce((sum, text) => sum + text.length, 0);
    if (length > this.setup.mostCharacters) return this.#refuseSize("The source");
    this.#say("Running…");
    this.onRun(this.draft);
  }

  /** @param {Draft} ran @param {import("../browser/scene.js").Remark[]} remarks */
  showOutcome(ran, remarks) {
    this.ran = ran;
    this.#showFreshness();
    for (const [name, sheet] of this.sheets) sheet.mark(this.#thoseIn(name, remarks));
  }

  /** It never takes the view away from someone who is typing. @param {import("../browser/source.js").Line[]} lines */
  light(lines) {
    for (const [name, sheet] of this.sheets) sheet.light(this.#thoseIn(name, lines));
    const file = lines.at(-1)?.file ?? "";
    const staysOnDraft = !this.notice.hidden && file !== this.shown;
    const isBusy = staysOnDraft || this.code.matches(":focus-within");
    if (isBusy || !this.sheets.get(file)?.lit.length) return;
    this.#open(file);
    this.#sheet.reveal();
  }

  /** @param {string} file @param {number} line */
  goTo(file, line) {
    if (!this.sheets.has(file)) return;
    this.#open(file);
    this.#sheet.light([{ line, tone: "store" }]);
    this.#sheet.putCaret(line);
    this.#sheet.reveal();
  }

  /**
   * Line numbers belong to the text that ran.
   * @template {{file: string}} Place @param {string} name @param {Place[]} places
   */
  #thoseIn(name, places) {
    const ran = this.ran.files[name] ?? this.originals.get(name);
    return this.sheets.get(name)?.text === ran ? places.filter(({ file }) => file === name) : [];
  }

  /** Of a draft that began from other files than today's. */
  #changedArguments() {
    const [mine, today] = [this.draft.files[this.main], this.setup.originals[0][1]];
    return mine && changedFiles(this.base, this.setup.digests) && changedArguments(mine, today);
  }

  #showNotice() {
    const { digests, isOpen } = this.setup;
    const changes = changedFiles(this.base, digests);
    const unused = Object.keys(this.draft.files).filter((n) => n in this.base && !(n in digests));
    this.notice.hidden = !changes;
    this.news.textContent = [
      `The kernel has changed since you began this draft: ${changes}.`,
      isOpen ? "Yours runs as it is, with the values in the form." : this.#changedArguments(),
      unused.length && `Today's kernel does not read your ${listing(unused)}.`,
      "If you start again, your text stays in a tab.",
    ]
      .filter(Boolean)
      .join(" ");
  }

  #startAfresh() {
    const { draft } = this;
    if (!this.shelf.add(draft)) return this.#say(CANNOT_KEEP);
    for (const name of Object.keys(draft.files)) this.#restore(name);
    this.defines.value = "";
    this.#addShelved();
    this.#open(this.main);
    this.#adopt();
  }

  /** From now on, the draft counts as one of today's files. */
  #adopt() {
    this.base = this.setup.digests;
    this.#onChange();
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
      "Put the original back, or remove this file",
      () => this.#reset(),
      "Reset",
    );
    for (const each of [run, open, reset]) each.hidden = this.setup.isLocked;
    return element(
      "div",
      { class: "tools" },
      run,
      this.status,
      button("Find and replace (Ctrl+F)", () => this.#sheet.find(), "Find"),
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
  #add(name, text, isLocked = this.setup.isLocked) {
    const options = { dialect: this.setup.dialect, root: this.shadow, isLocked };
    const sheet = new Sheet(name, text, { ...options, onChange: () => this.#onChange() });
    this.sheets.set(name, sheet);
    this.code.append(sheet.root);
  }

  #addShelved() {
    for (const [name, text] of Object.entries(this.setup.isLocked ? {} : this.shelf.files))
      if (!this.sheets.has(name)) this.#add(name, text, true);
  }

  /** @param {string} shown */
  #open(shown) {
    const layout = JSON.stringify([shown, ...this.sheets.keys()]);
    if (layout === this.tabs.dataset.layout) return;
    this.tabs.dataset.layout = layout;
    this.shown = shown;
    this.tabs.replaceChildren();
    for (const [name, sheet] of this.sheets) {
      const tab = button(`Show ${name}`, () => this.#open(name), name);
      tab.ariaPressed = String(name === shown);
      tab.classList.toggle("shelved", sheet.isLocked && !this.setup.isLocked);
      sheet.root.hidden = name !== shown;
      this.tabs.append(tab);
    }
    this.#showFreshness();
    if (this.setup.isOpen && !this.setup.isLocked)
      this.tabs.append(button("Add a header", () => this.#newHeader(), "+ header"));
  }

  #newHeader() {
    const name = prompt("The header's name, as #include spells it:", "helpers.h")?.trim();
    if (!name) return;
    if (!this.sheets.has(name)) this.#add(name, "");
    this.#open(name);
    this.#sheet.view.focus();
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
    const isKnown = this.sheets.get(file.name)?.isLocked === false;
    const isHeader = /\.(h|hpp|clh|inc)$/i.test(file.name) || isKnown || isIncluded;
    const name = isHeader ? file.name : this.main;
    if (this.sheets.get(name)?.isLocked) return this.#say(`${name} is read only; rename yours.`);
    if (!this.sheets.has(name)) this.#add(name, "");
    this.#open(name);
    if (this.#mayDiscard()) this.#sheet.replace(text);
  }

  #reset() {
    if (!this.#mayDiscard()) return;
    if (this.#sheet.isLocked) this.shelf.remove(this.shown);
    this.#restore(this.shown);
    if (!this.sheets.has(this.shown)) this.#open(this.main);
  }

  /** @param {string} name */
  #restore(name) {
    const [sheet, original] = [this.sheets.get(name), this.originals.get(name)];
    if (original !== undefined) return sheet?.replace(original);
    sheet?.view.destroy();
    sheet?.root.remove();
    this.sheets.delete(name);
    this.#onChange();
  }

  #mayDiscard() {
    const isOurs = this.#sheet.text === (this.originals.get(this.shown) ?? "");
    return isOurs || confirm(`Discard your text in ${this.shown}?`);
  }

  #onChange() {
    const { draft } = this;
    if (!Object.keys(draft.files).length) this.base = this.setup.digests;
    this.#showNotice();
    this.isKept = this.slot.save({ ...draft, base: this.base });
    this.#showFreshness();
  }

  #showFreshness() {
    if (!this.isKept) this.#say(CANNOT_KEEP);
    else if (this.sheets.get(this.shown)?.isLocked) this.#say("Read only");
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
