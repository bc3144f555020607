// Source files, to and from the user's disk.
import { element } from "../browser/dom.js";

export const REFERENCE = "reference.py";

/** Windows saves UTF-16 with a byte-order mark. @param {File} file */
export async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marks = { "255,254": "utf-16le", "254,255": "utf-16be" };
  const encoding = Object.entries(marks).find(([mark]) => mark === bytes.slice(0, 2).join());
  return new TextDecoder(encoding?.[1] ?? "utf-8").decode(bytes);
}

/** @param {string} name @param {string} text */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
