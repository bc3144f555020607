// Shows a run's outcome as current only while the editor holds the text that it was made from.
import { element } from "../browser/dom.js";
import { decodeScene } from "../browser/scene.js";
import { areEqual } from "./drafts.js";

/**
 * @typedef {object} Data
 * @property {string} id changes with the outcome
 * @property {unknown} scene null if nothing was recorded
 * @property {import("../browser/scene.js").Remark[]} problems why not
 * @property {import("./dialogue.js").Pressed | null} ran null if nothing has run
 * @property {string} stamp marks the parts of the page that speak of this text
 */

export class Outcome {
  /** @type {Data | undefined} */
  data;
  /** What the player has been given. */
  shown = "";
  /** The stamp of the last outcome that was current. */
  seen = "";

  /** @param {import("../browser/player.js").Player} player @param {import("./editor.js").Editor} editor */
  constructor(player, editor) {
    this.player = player;
    this.editor = editor;
    // The page's own style sheet hides or dims each such part, until this one clears it.
    this.style = document.head.appendChild(element("style"));
    editor.onEdit = () => this.data && this.take(this.data);
    document.addEventListener("click", this.#goToFinding);
  }

  destroy() {
    this.style.remove();
    document.removeEventListener("click", this.#goToFinding);
    this.editor.destroy();
  }

  /** From a button further down the page. @param {MouseEvent} event */
  #goToFinding = ({ target }) => {
    const number = target instanceof HTMLElement && target.dataset.finding;
    const rows = this.player.remarks.root.querySelectorAll("button");
    if (!number || !rows[Number(number)]) return;
    this.player.root.scrollIntoView({ block: "end" });
    rows[Number(number)].click();
  };

  /** @param {Data} data */
  take(data) {
    const { player, editor } = this;
    const { ran, stamp } = (this.data = data);
    const isCurrent = ran !== null && areEqual(ran, editor.draft);
    if (isCurrent) this.seen = stamp;
    // Whoever is mending a kernel needs its last findings, but never those of a text unseen.
    const isKnown =
      ran && (this.seen === stamp || (ran.run && ran.run === editor.dialogue.pressed?.run));
    const isBusy = !isCurrent && !editor.dialogue.isHeard;
    const shown = isKnown ? data.id : String(isBusy);
    if (shown !== this.shown) {
      this.shown = shown;
      const scene = isKnown && data.scene ? decodeScene(data.scene) : null;
      const remarks = isKnown ? (scene?.findings ?? data.problems) : [];
      editor.showOutcome(isKnown ? ran : null, remarks);
      if (scene) player.show(scene, editor);
      else player.showNothing(editor, remarks);
      const words = isBusy ? "" : "Press Run to see what this text does.";
      if (!isKnown) player.picture.replaceChildren(element("p", {}, words));
      player.root.classList.toggle("opening", !isKnown && isBusy);
      player.root.classList.toggle("empty", !scene && !(!isKnown && isBusy));
    }
    player.root.classList.toggle("outdated", Boolean(isKnown) && !isCurrent);
    const rule = isCurrent
      ? `[class*="st-key-ran-${stamp}"] { --hidden: visible; --dimmed: none; --excuse: none }`
      : `:root { --shown-excuse: visible }`;
    if (rule !== this.style.textContent) this.style.textContent = rule;
  }
}
