// Colours, from palette.py.
import { clamp } from "./dom.js";
import { Role } from "./scene.js";

/**
 * @typedef {object} Theme
 * @property {string} page
 * @property {string} card
 * @property {string} ink
 * @property {string} muted
 * @property {string} line
 * @property {string[]} outlines
 * @property {string[]} fills
 * @property {string[]} shading
 * @property {string[]} picture
 */
/** @typedef {{light: Theme, dark: Theme}} Themes */
/** @typedef {{css: string, pixel: number, ink: string}} Fill */

export const SANS = '"Source Sans", "Source Sans Pro", system-ui, sans-serif';
export const MONO = '"Source Code Pro", ui-monospace, Menlo, Consolas, monospace';
const SHADES = 64;

/** @type {(hex: string) => number[]} */
const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
/** @type {(rgb: number[]) => boolean} */
const isBright = ([red, green, blue]) => 0.299 * red + 0.587 * green + 0.114 * blue > 135;

/** @type {(rgb: number[]) => Fill} */
function fillOf(rgb) {
  const pixel = new Uint32Array(Uint8Array.of(...rgb, 255).buffer)[0];
  return { css: `rgb(${rgb.join()})`, pixel, ink: isBright(rgb) ? "#14202b" : "#f4f7fa" };
}

/** Bright text means a dark page. @param {Element} host @returns {keyof Themes} */
export function themeNameFor(host) {
  const text = getComputedStyle(host).color.match(/[\d.]+/g) ?? [];
  return isBright(text.map(Number)) ? "dark" : "light";
}

export class Colours {
  /** @param {Theme} theme @param {boolean} isPicture */
  constructor(theme, isPicture) {
    this.theme = theme;
    this.isPicture = isPicture;
    this.roles = theme.fills.map((hex) => fillOf(channels(hex)));
    const [low, high] = (isPicture ? theme.picture : theme.shading).map(channels);
    this.shades = Array.from({ length: SHADES }, (_, i) =>
      fillOf(low.map((start, c) => Math.round(start + ((high[c] - start) * i) / (SHADES - 1)))),
    );
  }

  /** The soft shading, also in a scene that is a picture. @param {number} share */
  shade(share) {
    const [low, high] = this.theme.shading.map(channels);
    return fillOf(low.map((start, c) => Math.round(start + (high[c] - start) * share))).css;
  }

  /** @param {number} value @param {number} role @param {number[]} scale */
  fill(value, role, scale) {
    if (role !== Role.DATA || Number.isNaN(value)) return this.roles[role];
    const share = (value - scale[0]) / (scale[1] - scale[0] || 1);
    return this.shades[Math.round(clamp(share, 0, 1) * (SHADES - 1))];
  }
}
