// A student's progress, kept in their own browser. It only ever grows, so merging loses nothing.

/** @typedef {{solved: boolean, hints: number, solution_seen: boolean}} Mark */
/** @typedef {Map<string, Mark>} Progress by the exercise's name */

const VERSION = 1;
const SLOT = "kernelscope progress";
const CHANGED = "progresschanged";
/** @type {Mark} */
const UNTOUCHED = { solved: false, hints: 0, solution_seen: false };

// Each part may have its own copy of this module, and the browser may refuse to store anything.
const shared = /** @type {{kernelscopeProgress?: {marks: Progress, isKept: boolean}}} */ (window);
const state = (shared.kernelscopeProgress ??= { marks: new Map(), isKept: true });

/** @param {string} name @returns {Mark} */
export const markOf = (name) => state.marks.get(name) ?? UNTOUCHED;
export const isKept = () => state.isKept;

export function asText() {
  return JSON.stringify({ version: VERSION, exercises: Object.fromEntries(state.marks) }, null, 2);
}

/** @param {string} name @param {Partial<Mark>} change */
export function advance(name, change) {
  keep(new Map([[name, { ...UNTOUCHED, ...change }]]));
}

/** Adds a saved file to what is here. @param {string} text @returns {number} its exercises */
export function load(text) {
  const progress = parse(text);
  keep(progress);
  return progress.size;
}

/** Also for a change in another tab. @param {() => void} listener @returns {() => void} to stop */
export function onChange(listener) {
  const listeners = new AbortController();
  const { signal } = listeners;
  window.addEventListener(CHANGED, listener, { signal });
  window.addEventListener("storage", () => (readStored(), listener()), { signal });
  return () => listeners.abort();
}

/** @param {string} text @returns {Progress} */
function parse(text) {
  const notOurs = new Error("That is not a progress file; choose one that Download saved.");
  let file;
  try {
    file = JSON.parse(text);
  } catch {
    throw notOurs;
  }
  if (Number.isInteger(file?.version) && file.version > VERSION)
    throw new Error(`That file has version ${file.version}; load it in a later Kernelscope.`);
  if (file?.version !== VERSION || Array.isArray(file.exercises)) throw notOurs;
  if (typeof file.exercises !== "object" || !file.exercises) throw notOurs;
  const progress = new Map(Object.entries(file.exercises));
  for (const mark of progress.values()) {
    const hasFlags = [mark?.solved, mark?.solution_seen].every((each) => typeof each === "boolean");
    if (!hasFlags || !Number.isInteger(mark.hints) || mark.hints < 0) throw notOurs;
  }
  return progress;
}

/** @param {Progress} progress */
function merge(progress) {
  for (const [name, mark] of progress) {
    const old = markOf(name);
    state.marks.set(name, {
      solved: old.solved || mark.solved,
      hints: Math.max(old.hints, mark.hints),
      solution_seen: old.solution_seen || mark.solution_seen,
    });
  }
}

/** What cannot be read, such as a later version's, must not be overwritten. */
function readStored() {
  try {
    const text = localStorage.getItem(SLOT);
    if (text !== null) merge(parse(text));
    state.isKept = true;
  } catch {
    state.isKept = false;
  }
}

/** @param {Progress} progress */
function keep(progress) {
  readStored();
  merge(progress);
  try {
    if (state.isKept) localStorage.setItem(SLOT, asText());
  } catch {
    state.isKept = false;
  }
  window.dispatchEvent(new Event(CHANGED));
}

readStored();
