// The panel that holds a link to the kernel.
import { button, element } from "../browser/dom.js";

/** Chat programs and mail often cut a longer one. */
const LONG_LINK = 4000;

export class SharePanel {
  constructor() {
    this.field = element("input", { readonly: "", "aria-label": "The link" });
    this.field.addEventListener("focus", () => this.field.select());
    this.words = element("p");
    this.copy = button("Copy the link", () => this.#copy(), "Copy");
    const close = button("Close", () => this.close(), "Close");
    const row = element("div", {}, this.field, this.copy, close);
    this.root = element("div", { class: "share", role: "status", hidden: "" }, this.words, row);
  }

  close() {
    this.root.hidden = true;
  }

  /** @param {import("./dialogue.js").Answer} answer its text follows the page's path */
  show({ text, error }) {
    const link = location.origin + location.pathname + text;
    const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
    this.field.value = error ? "" : link;
    this.field.hidden = this.copy.hidden = Boolean(error);
    this.copy.textContent = "Copy";
    this.words.textContent =
      error ??
      [
        "This link holds the source, the form and the reference. It opens without running.",
        isLocal && `Its reader needs Kernelscope at ${location.host} on their own computer.`,
        link.length > LONG_LINK &&
          `It has ${link.length.toLocaleString("en")} characters, which some programs cut; Save makes a file instead.`,
      ]
        .filter(Boolean)
        .join(" ");
    this.root.hidden = false;
    this.field.focus();
  }

  /** Without https or loopback there is no clipboard, and the link is left selected. */
  async #copy() {
    this.field.focus();
    try {
      await navigator.clipboard.writeText(this.field.value);
      this.copy.textContent = "Copied";
    } catch {
      this.copy.textContent = "Press Ctrl+C";
    }
  }
}
