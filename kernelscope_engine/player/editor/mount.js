// The way in for a player with an editor. A host calls this again whenever its data changes.
import { Player } from "../browser/player.js";
import { decodeScene } from "../browser/scene.js";
import { Editor } from "./editor.js";

/**
 * @typedef {object} Data
 * @property {string} id changes with the outcome
 * @property {unknown} scene null if nothing ran
 * @property {import("../browser/scene.js").Remark[]} problems why not
 * @property {import("./editor.js").Setup} setup
 * @property {import("./drafts.js").Draft} ran
 */
/** @typedef {import("../browser/mount.js").Host & {setTriggerValue: (name: string, value: unknown) => void}} Host */

/** @type {WeakMap<object, {player: Player, editor?: Editor, id?: string}>} */
const mounted = new WeakMap();

/** @param {Host} host @param {import("../browser/theme.js").Themes} themes */
export function mount({ parentElement, data: bytes, setTriggerValue }, themes) {
  /** @type {Data & import("../browser/player.js").Options} */
  const data = JSON.parse(new TextDecoder().decode(bytes));
  const entry = mounted.get(parentElement) ?? { player: new Player(parentElement, themes, data) };
  mounted.set(parentElement, entry);
  entry.player.fit(data);
  if (!entry.editor || JSON.stringify(entry.editor.setup) !== JSON.stringify(data.setup)) {
    entry.editor?.destroy();
    entry.editor = new Editor(data.setup, /** @type {ShadowRoot} */ (parentElement), (draft) =>
      setTriggerValue("run", { key: data.setup.key, ...draft }),
    );
  }
  if (entry.id !== data.id) {
    entry.id = data.id;
    const scene = data.scene ? decodeScene(data.scene) : null;
    entry.editor.showOutcome(data.ran, scene?.findings ?? data.problems);
    if (scene) entry.player.show(scene, entry.editor);
    else entry.player.showNothing(entry.editor, data.problems);
  }
  return () => {
    entry.player.destroy();
    entry.editor?.destroy();
    mounted.delete(parentElement);
  };
}
