// The kernel's source, with the step's lines lit.
import { button, element } from "./dom.js";
import { Outline } from "./scene.js";

const TOKENS = new RegExp(
  [
    String.raw`(?<comment>\/\/.*)`,
    String.raw`(?<watch>WATCH\([^;]*\);)`,
    String.raw`(?<keyword>#\w+|\b(?:__\w+|const|if|else|for|while|do|return|static|typedef|struct|void)\b)`,
    String.raw`(?<type>\b(?:u?(?:char|short|int|long)|float|half|double|bool|[A-Z])\d*\b)`,
    String.raw`(?<call>\b(?:v?(?:load|store)\w*|async_\w+|wait_group_events|get_\w+|select|barrier|fma|shuffle2?)\b)`,
  ].join("|"),
  "g",
);
const LINE_CLASSES = { [Outline.LOAD]: "load", [Outline.STORE]: "store" };

/** @param {string} line */
function highlighted(line) {
  const parts = [];
  let end = 0;
  for (const match of line.matchAll(TOKENS)) {
    const kind = Object.keys(match.groups ?? {}).find((name) => match.groups?.[name]) ?? "";
    parts.push(line.slice(end, match.index), element("span", { class: kind }, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, line.slice(end)];
}

export class SourcePane {
  /** @param {import("./scene.js").Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.files = scene.sources.map(({ text }) =>
      text
        .trimEnd()
        .split("\n")
        .map((line, index) =>
          element("div", { class: "line", "data-line": String(index + 1) }, ...highlighted(line)),
        ),
    );
    this.tabs = scene.sources.map(({ file }, index) =>
      button(`Show ${file}`, () => this.#open(index), file),
    );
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
    /** @type {HTMLElement[]} */
    this.lit = [];
    this.shown = -1;
    this.#open(0);
  }

  /** @param {number[]} actions */
  light(actions) {
    const { file, line, marks } = this.scene.actions;
    for (const row of this.lit) row.className = "line";
    const rows = new Set();
    for (const action of actions) {
      const row = this.files[file[action]][line[action] - 1];
      row.className = `line lit ${LINE_CLASSES[marks.outline[marks.starts[action]]] ?? "change"}`;
      rows.add(row);
    }
    this.lit = [...rows];
    if (!actions.length) return;
    this.#open(file[actions[actions.length - 1]]);
    const { code } = this;
    const tops = this.lit.filter((row) => row.isConnected).map((row) => row.offsetTop);
    const [top, bottom] = [Math.min(...tops), Math.max(...tops) + 2 * this.lit[0].offsetHeight];
    if (top < code.scrollTop || bottom > code.scrollTop + code.clientHeight) {
      code.scrollTop = Math.min(top, (top + bottom - code.clientHeight) / 2);
    }
  }

  /** @param {number} index */
  #open(index) {
    if (index === this.shown) return;
    this.shown = index;
    this.code.replaceChildren(...this.files[index]);
    this.tabs.forEach((tab, each) => tab.setAttribute("aria-pressed", String(each === index)));
  }
}
