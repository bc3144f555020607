// The list of exercises, each with how far the student has come.
import { download, textOf } from "../../kernelscope_engine/player/editor/files.js";
import { button, element } from "../../kernelscope_engine/player/browser/dom.js";
import { asText, isKept, load, markOf } from "./progress_store.js";

/** @typedef {{name: string, title: string, group: string}} Entry */

const LARGEST_FILE = 1_000_000;
const NOT_KEPT = "This browser cannot keep your progress; use Download.";

/** @type {(amount: number, noun: string) => string} */
const count = (amount, noun) => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {{entries: Entry[], current: string}} data @param {(name: string) => void} open */
export function contents({ entries, current }, open) {
  const total = element("b", { class: "total" });
  const said = element("p", { role: "status" });
  const list = element("nav", { "aria-label": "Exercises" });
  const rows = entries.map((entry, index) => {
    if (entry.group !== entries[index - 1]?.group) list.append(element("h3", {}, entry.group));
    const row = rowOf(entry, open);
    if (entry.name === current) row.link.ariaCurrent = "page";
    list.append(row.link);
    return row;
  });
  const head = element("header", {}, total, ...fileTools((text) => (said.textContent = text)));
  const refresh = () => {
    for (const row of rows) row.refresh();
    const solved = entries.filter(({ name }) => markOf(name).solved).length;
    total.textContent = `${solved} of ${entries.length} solved`;
    if (!isKept()) said.textContent = NOT_KEPT;
  };
  return { root: element("div", { class: "contents" }, head, said, list), refresh };
}

/** @param {Entry} entry @param {(name: string) => void} open */
function rowOf({ name, title }, open) {
  const [tick, help] = [element("i", { role: "img" }), element("small")];
  const href = `?${new URLSearchParams({ exercise: name })}`;
  const link = element("a", { href, title }, tick, element("span", {}, title), help);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(name);
  });
  const refresh = () => {
    const { solved, hints, solution_seen } = markOf(name);
    link.classList.toggle("solved", solved);
    tick.textContent = solved ? "✓" : "";
    tick.ariaLabel = solved ? "Solved" : "Not solved";
    help.textContent = solution_seen ? "solution seen" : hints ? count(hints, "hint") : "";
  };
  return { link, refresh };
}

/** @param {(text: string) => void} say */
function fileTools(say) {
  const picker = element("input", { type: "file", accept: ".json", hidden: "" });
  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    if (!file) return;
    try {
      const added = load(file.size > LARGEST_FILE ? "" : await textOf(file));
      say(isKept() ? `Added your progress in ${count(added, "exercise")}.` : NOT_KEPT);
    } catch (error) {
      say(/** @type {Error} */ (error).message);
    }
    picker.value = "";
  });
  const save = () => download("kernelscope-progress.json", asText());
  return [
    button("Download your progress", save, "Download"),
    button("Load progress from a file", () => picker.click(), "Load"),
    picker,
  ];
}
