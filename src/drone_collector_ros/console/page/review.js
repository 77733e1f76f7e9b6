// The coverage dials, and the grid of samples.

import { byId, element, on, send, token } from "./link.js";
import { outline } from "./video.js";

const REFRESH_MS = 3000;
const DIAL = 110;
const ENOUGH = 3;

let page = 0, saved, changed = true, figures = new Map();

// Seen from above, with the object in the middle and the first view at the bottom.
function dial({ name, counts }) {
  const canvas = element("canvas", { width: DIAL, height: DIAL, title: "Near, middle and far, from each side" });
  const context = canvas.getContext("2d");
  context.lineWidth = DIAL / 9;
  counts.forEach((sectors, ring) => sectors.forEach((count, sector) => {
    const step = (2 * Math.PI) / sectors.length, middle = Math.PI / 2 + sector * step;
    context.strokeStyle = count >= ENOUGH ? "#3ddc84" : count ? "#2a8a58" : "#303846";
    context.beginPath();
    context.arc(DIAL / 2, DIAL / 2, (DIAL * (ring + 1.4)) / 8, middle - step / 2 + 0.04, middle + step / 2 - 0.04);
    context.stroke();
  }));
  return element("figure", {}, canvas, element("figcaption", {}, name));
}

function figure({ file, size, boxes, split }) {
  const canvas = element("canvas");
  const image = new Image();
  image.onload = () => {
    Object.assign(canvas, { width: image.width, height: image.height });
    const context = canvas.getContext("2d");
    context.drawImage(image, 0, 0);
    for (const [, box] of boxes) outline(context, box, image.width / size[0], "tracking");
  };
  image.src = `sample?${new URLSearchParams({ file, token })}`;
  const remove = element("button", { onclick: () => send("delete", { file, page }) }, "Delete");
  const caption = `${boxes.map(([name]) => name).join(", ")} · ${split}`;
  return element("figure", {}, canvas, remove, element("figcaption", { title: caption }, caption));
}

on("status", (status) => {
  if (status.saved !== saved) {
    byId("coverage").replaceChildren(...status.coverage.map(dial));
    if (saved === undefined) send("samples", { page });
    [saved, changed] = [status.saved, true];
  }
});
on("samples", (samples, reply) => {
  page = reply.page;
  const keyed = samples.map((sample) => [JSON.stringify(sample), sample]);
  figures = new Map(keyed.map(([key, sample]) => [key, figures.get(key) ?? figure(sample)]));
  byId("grid").replaceChildren(...figures.values());
  byId("count").textContent = `(${reply.count})`;
  byId("newer").disabled = page === 0;
  byId("older").disabled = page === reply.pages - 1;
});
byId("newer").onclick = () => send("samples", { page: page - 1 });
byId("older").onclick = () => send("samples", { page: page + 1 });
setInterval(() => {
  // Under the pointer the grid stays still, so that Delete hits the sample that was meant.
  if (!changed || byId("grid").matches(":hover")) return;
  changed = false;
  send("samples", { page });
}, REFRESH_MS);
