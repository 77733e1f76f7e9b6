// The coverage dials, and the grid of samples. Both show what the dataset holds.

import { dial } from "./dial.js";
import { byId, counted, element, token } from "./dom.js";
import { on, send } from "./link.js";
import { outline } from "./video.js";

const REFRESH_MS = 1000;

let page = 0, saved, changed = false, waiting = null, figures = new Map();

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
  const remove = element("button", {}, "Delete");
  const caption = `${boxes.map(([name]) => name).join(", ")} · ${split}`;
  const made = element("figure", {}, canvas, remove, element("figcaption", { title: caption }, caption));
  remove.onclick = () => {
    [made.className, remove.disabled] = ["gone", true];
    send("delete", { file, page });
  };
  return made;
}

// Under the pointer the grid stays still, so that a second click cannot hit the next sample.
function showGrid() {
  if (!waiting || byId("grid").matches(":hover")) return;
  const kept = (key) => (figures.get(key)?.className ? null : figures.get(key));
  figures = new Map(waiting.map((sample) => JSON.stringify(sample)).map((key, at) => [key, kept(key) ?? figure(waiting[at])]));
  byId("grid").replaceChildren(...figures.values());
  waiting = null;
}

on("status", (status) => {
  if (saved === undefined) send("samples", { page });
  else changed ||= status.saved !== saved;
  saved = status.saved;
});
on("samples", (samples, reply) => {
  [page, waiting] = [reply.page, samples];
  showGrid();
  const dials = reply.coverage.map(([name, counts]) => element("figure", {}, dial(counts), element("figcaption", {}, name)));
  byId("coverage").replaceChildren(...dials);
  byId("saved").textContent = `${counted(reply.count, "sample")} saved`;
  byId("count").textContent = `(${reply.count})`;
  byId("newer").disabled = page === 0;
  byId("older").disabled = page === reply.pages - 1;
  Object.assign(byId("undo"), { hidden: !reply.undo, textContent: `Undo: ${reply.undo}` });
});
byId("grid").onpointerleave = () => setTimeout(showGrid);
byId("newer").onclick = () => send("samples", { page: page - 1 });
byId("older").onclick = () => send("samples", { page: page + 1 });
byId("undo").onclick = ({ detail }) => detail > 1 || send("undo", { page });
setInterval(() => {
  if (changed) send("samples", { page });
  changed = false;
}, REFRESH_MS);
