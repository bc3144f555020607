// The key to the colours, painted by the code that paints the picture.
import { contextOf, element } from "./dom.js";
import { Painter } from "./paint.js";

const SIZE = 22;
const DENSITY = 3;

/** @param {import("./scene.js").LegendEntry[]} entries @param {import("./theme.js").Colours} colours */
export function legendItems(entries, colours) {
  return entries.map(({ name, role, outline }) => {
    const canvas = element("canvas", {
      width: String(SIZE * DENSITY),
      height: String(SIZE * DENSITY),
    });
    const painter = new Painter(contextOf(canvas), colours);
    painter.context.scale(DENSITY, DENSITY);
    if (role !== undefined)
      painter.cell({ x: 1, y: 1, w: 20, h: 20 }, NaN, role, {
        kind: "grid",
        scale: [0, 1],
        bitFields: [],
      });
    if (outline !== undefined) painter.outline({ x: 4, y: 4, w: 14, h: 14 }, outline);
    return element("span", {}, canvas, name);
  });
}
