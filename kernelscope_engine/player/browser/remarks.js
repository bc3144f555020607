// Findings and compiler errors. A click shows where each happened.
import { element } from "./dom.js";

export class Remarks {
  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.player = player;
    this.root = element("div", { class: "remarks", role: "group", "aria-label": "Findings" });
  }

  /** @param {import("./scene.js").Remark[]} remarks */
  show(remarks) {
    this.root.hidden = !remarks.length;
    this.root.replaceChildren(...remarks.map((remark) => this.#row(remark)));
  }

  /** @param {import("./scene.js").Remark} remark */
  #row({ label, text, file, line, actions, is_note }) {
    const row = element("button", { type: "button" }, element("b", {}, label), text);
    row.classList.toggle("note", Boolean(is_note));
    if (actions.length) row.title = "Show this step";
    if (actions.length > 1) row.title += "; click again for the other's";
    let clicks = 0;
    row.addEventListener("click", () => {
      for (const each of this.root.children) each.ariaCurrent = String(each === row);
      if (actions.length) this.player.showAction(actions[clicks++ % actions.length]);
      if (actions.length < 2) this.player.source?.goTo(file, line);
    });
    return row;
  }
}
