// The way in for progress.py's parts. A host calls this again whenever its data changes.
import { coach } from "./progress_coach.js";
import { contents } from "./progress_contents.js";
import { advance, onChange } from "./progress_store.js";

/** @typedef {import("../../kernelscope_engine/player/editor/mount.js").Host} Host */

/** @type {WeakMap<object, {text: string, stop: () => void}>} */
const mounted = new WeakMap();

/** @param {Host} host */
export function mount({ parentElement, data: bytes, setTriggerValue }) {
  const text = new TextDecoder().decode(bytes);
  const unmount = () => {
    mounted.get(parentElement)?.stop();
    mounted.delete(parentElement);
  };
  if (mounted.get(parentElement)?.text === text) return unmount;
  unmount();
  const data = JSON.parse(text);
  if (data.part === "solved") {
    advance(data.name, { solved: true });
    return unmount;
  }
  const { root, refresh } =
    data.part === "coach" ? coach(data) : contents(data, (name) => setTriggerValue("open", name));
  parentElement.append(root);
  refresh();
  const stopListening = onChange(refresh);
  mounted.set(parentElement, { text, stop: () => (stopListening(), root.remove()) });
  return unmount;
}
