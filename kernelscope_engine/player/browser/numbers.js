// How a number is written in a cell. scene/cell_text.py has the same rule.

export const SMALLEST_WITH_TEXT = 13;
export const NARROWEST_WITH_TEXT = 10;
const DIGIT_WIDTH = 0.5;
const [READABLE, SMALLEST, LARGEST] = [11, 8, 17];
const MOST_LETTERS = 10;

/**
 * The text and its size: fewer digits in readable type, unless that leaves nothing.
 * @param {number} value @param {number} width @param {number} height @returns {[string, number]}
 */
export function fittedNumber(value, width, height) {
  const room = width - 2;
  for (const least of [READABLE, SMALLEST]) {
    const text = shortNumber(value, Math.min(MOST_LETTERS, room / (DIGIT_WIDTH * least)));
    if (!text) continue;
    const widest = (room - 1) / (DIGIT_WIDTH * text.length);
    const size = Math.floor(Math.min(Math.max(0.56 * height, READABLE), widest, LARGEST));
    return [text, Math.max(least, size)];
  }
  return ["", READABLE];
}

/** In at most `room` letters, or "" if it cannot be done. @param {number} value @param {number} room */
export function shortNumber(value, room) {
  const sign = value < 0 || Object.is(value, -0) ? "−" : "";
  for (const form of forms(Math.abs(value)))
    if (sign.length + form.length <= room) return sign + form.replace("-", "−");
  return "";
}

/** The most exact first. @param {number} size */
function* forms(size) {
  if (!Number.isFinite(size)) return void (yield Number.isNaN(size) ? "NaN" : "∞");
  for (const digits of [MOST_LETTERS, 6, 5, 4, 3, 2, 1]) {
    const scientific = size.toExponential(digits - 1);
    const [rounded, exponent] = [Number(scientific), Number(scientific.split("e")[1])];
    const isExact = rounded === size;
    if (digits === MOST_LETTERS && !isExact) continue;
    // A whole number that lost its last digits would pass for another.
    if (exponent >= -4 && size < 10 ** digits && (digits > 1 || isExact)) {
      yield String(rounded);
      if (rounded > 0 && rounded < 1 && digits <= 3) yield String(rounded).slice(1);
    }
    if (size >= 1e5 || (size > 0 && size < 1e-2)) yield scientific.replace(/\.?0*e\+?/, "e");
  }
}
