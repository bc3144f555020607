// The way in for a player with an editor. A host calls this again whenever its data changes.
import { Player } from "../browser/player.js";
import { Editor } from "./editor.js";
import { Outcome } from "./outcome.js";

/**
 * @typedef {import("./outcome.js").Data & import("../browser/player.js").Options
 *   & {setup: import("./editor.js").Setup}} Data
 */
/** @typedef {import("../browser/mount.js").Host & {setTriggerValue: (name: string, value: unknown) => void}} Host */

/** @type {WeakMap<object, {player: Player, outcome?: Outcome}>} */
const mounted = new WeakMap();

/** @param {Host} host @param {import("../browser/theme.js").Themes} themes */
export function mount({ parentElement, data: bytes, setTriggerValue }, themes) {
  /** @type {[import("./dialogue.js").News, Data]} */
  const [news, data] = JSON.parse(new TextDecoder().decode(bytes));
  const entry = mounted.get(parentElement) ?? { player: new Player(parentElement, themes, data) };
  mounted.set(parentElement, entry);
  entry.player.fit(data);
  if (!entry.outcome || JSON.stringify(entry.outcome.editor.setup) !== JSON.stringify(data.setup)) {
    entry.outcome?.destroy();
    const editor = new Editor(data.setup, /** @type {ShadowRoot} */ (parentElement), (message) =>
      setTriggerValue("told", message),
    );
    entry.outcome = new Outcome(entry.player, editor);
  }
  entry.outcome.editor.hear(news, data.ran);
  entry.outcome.take(data);
  return () => {
    entry.player.destroy();
    entry.outcome?.destroy();
    mounted.delete(parentElement);
  };
}
