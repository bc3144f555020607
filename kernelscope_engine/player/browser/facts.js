// The run's counts, and those of a pinned run to compare them with.
import { button, element } from "./dom.js";

/** @typedef {import("./scene.js").Fact} Fact */

/** @type {(fact: Fact) => string} */
const written = ({ value, unit }) =>
  value.toLocaleString("en", { maximumFractionDigits: 2 }) + unit;

export class Facts {
  constructor() {
    this.root = element("div", { class: "facts" });
    /** @type {Fact[] | null} */
    this.pinned = null;
  }

  /** @param {Fact[]} facts */
  show(facts) {
    this.root.hidden = !facts.length;
    const label = this.pinned ? "Unpin" : "Pin this run";
    const pin = button(
      label,
      () => ((this.pinned = this.pinned ? null : facts), this.show(facts)),
      label,
    );
    pin.title = "Keep these counts, change a setting, and compare";
    this.root.replaceChildren(...facts.map((fact) => this.#tile(fact)), pin);
  }

  /** @param {Fact} fact */
  #tile(fact) {
    const tile = element(
      "div",
      { class: "fact" },
      element("b", {}, written(fact)),
      element("span", {}, fact.label),
    );
    const before = this.pinned?.find(({ label }) => label === fact.label);
    if (before) {
      const sign = fact.value > before.value ? "▲" : fact.value < before.value ? "▼" : "=";
      tile.append(element("i", {}, `${sign} pinned: ${written(before)}`));
    }
    return tile;
  }
}
