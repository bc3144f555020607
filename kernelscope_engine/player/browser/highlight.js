// OpenCL C as rows of coloured text.
import { element } from "./dom.js";

const TOKENS = new RegExp(
  [
    String.raw`(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))`,
    String.raw`(?<watch>WATCH\([^;\n]*\);)`,
    String.raw`(?<keyword>#\w+|\b(?:__\w+|kernel|global|local|constant|const|volatile|restrict|inline|if|else|for|while|do|switch|case|break|continue|return|static|typedef|struct|void)\b)`,
    String.raw`(?<type>\b(?:u?(?:char|short|int|long)|float|half|double|bool|size_t|[A-Z])\d*\b)`,
    String.raw`(?<call>\b(?:v?(?:load|store)\w*|async_\w+|atom(?:ic)?_\w+|wait_group_events|get_\w+|select|barrier|fma|shuffle2?)\b)`,
  ].join("|"),
  "g",
);

/** @typedef {[kind: string, text: string][]} Pieces */

/** @param {string} text @returns {Pieces[]} one for each line */
export function tokenised(text) {
  /** @type {Pieces[]} */
  const lines = [[]];
  /** @type {(kind: string, piece: string) => void} */
  const add = (kind, piece) =>
    piece.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      if (part) lines[lines.length - 1].push([kind, part]);
    });
  let end = 0;
  for (const match of text.matchAll(TOKENS)) {
    add("", text.slice(end, match.index));
    add(Object.keys(match.groups ?? {}).find((name) => match.groups?.[name]) ?? "", match[0]);
    end = match.index + match[0].length;
  }
  add("", text.slice(end));
  return lines;
}

/** @param {Pieces} pieces */
export function rowOf(pieces) {
  const parts = pieces.map(([kind, text]) =>
    kind ? element("span", { class: kind }, text) : text,
  );
  return element("div", { class: "line" }, ...parts);
}

/** The width of the line numbers, for CSS. @param {number} lines */
export const gutterFor = (lines) => `${Math.max(2, String(lines).length) + 0.4}ch`;
