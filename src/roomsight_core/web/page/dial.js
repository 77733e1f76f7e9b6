// From where an object has been photographed, seen from above, with the first view at the bottom.

import { element } from "./dom.js";

const SIDE = 110;
const ENOUGH = 3;

export function dial(counts) {
  const [near, middle, far] = counts.map((sectors) => sectors.reduce((sum, count) => sum + count));
  const title = `Views from each side: ${near} near (the inner ring), ${middle} middle, ${far} far`;
  const canvas = element("canvas", { width: SIDE, height: SIDE, title, ariaLabel: title, role: "img" });
  const context = canvas.getContext("2d");
  context.lineWidth = SIDE / 9;
  counts.forEach((sectors, ring) => sectors.forEach((count, sector) => {
    const step = (2 * Math.PI) / sectors.length, middle = Math.PI / 2 + sector * step;
    context.strokeStyle = count >= ENOUGH ? "#3ddc84" : count ? "#2a8a58" : "#303846";
    context.beginPath();
    context.arc(SIDE / 2, SIDE / 2, (SIDE * (ring + 1.4)) / 8, middle - step / 2 + 0.04, middle + step / 2 - 0.04);
    context.stroke();
  }));
  return canvas;
}
