// The picture, its tracked boxes, and drawing a new one on a frozen frame.

import { byId } from "./dom.js";
import { on, send, tell } from "./link.js";

const COLOURS = { tracking: "#3ddc84", lost: "#ff5252", ambiguous: "#ffb020", drawn: "#5cb8ff" };
const STALE_MS = 1500;
const MIN_SIDE = 8;

const canvas = byId("video");
let picture, status, box, dragging, shownAt = 0;

export const frozen = () => document.body.classList.contains("frozen");

export function outline(context, [x1, y1, x2, y2], scale, kind, caption = "") {
  const unit = context.canvas.width / 400;
  context.strokeStyle = context.fillStyle = COLOURS[kind];
  context.lineWidth = Math.max(unit, 2);
  context.setLineDash(kind === "tracking" || kind === "drawn" ? [] : [4 * unit]);
  context.strokeRect(x1 * scale, y1 * scale, (x2 - x1) * scale, (y2 - y1) * scale);
  context.font = `bold ${9 * unit}px sans-serif`;
  context.fillText(caption, x1 * scale, Math.max(10 * unit, y1 * scale - 3 * unit));
}

function corners() {
  const [x1, y1, x2, y2] = box;
  return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
}

function paint() {
  if (!picture || !status.size) return;
  Object.assign(canvas, { width: picture.width, height: picture.height });
  const context = canvas.getContext("2d");
  const scale = picture.width / status.size[0];
  context.drawImage(picture, 0, 0);
  for (const target of frozen() ? [] : status.targets) {
    outline(context, target.box, scale, target.status, target.name);
  }
  if (box) outline(context, corners(), scale, "drawn");
}

function place({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const shares = [(clientX - left) / width, (clientY - top) / height];
  return shares.map((share, axis) => Math.min(Math.max(share, 0), 1) * status.size[axis]);
}

export function freeze(wanted = true) {
  document.body.classList.toggle("frozen", wanted);
  byId("naming").hidden = !wanted;
  byId("freeze").hidden = wanted;
  byId("track").disabled = true;
  box = dragging = null;
  send(wanted ? "freeze" : "thaw");
  document.activeElement.blur();
}

on("status", (latest) => {
  status = latest;
  const waiting = performance.now() - shownAt > STALE_MS;
  document.body.classList.toggle("stale", waiting && !frozen() );
});
on("picture", async (blob) => {
  const next = await createImageBitmap(blob);
  picture?.close();
  [picture, shownAt] = [next, performance.now()];
  paint();
  send("shown");
});
on("drawn", () => freeze(false));
on("refused", () => (byId("track").disabled = !box));

byId("freeze").onclick = () => freeze();
byId("cancel").onclick = () => freeze(false);
canvas.onpointerdown = (event) => {
  if (!frozen()) return;
  canvas.setPointerCapture(event.pointerId);
  [box, dragging] = [[...place(event), ...place(event)], true];
};
canvas.onpointermove = (event) => {
  if (!dragging) return;
  box.splice(2, 2, ...place(event));
  paint();
};
canvas.onpointerup = () => {
  if (!dragging) return;
  const [x1, y1, x2, y2] = corners();
  dragging = false;
  byId("track").disabled = Math.min(x2 - x1, y2 - y1) < MIN_SIDE;
  if (byId("track").disabled) {
    box = null;
    paint();
    return tell({ refused: "Hold the button down, and drag from one corner of the object to the other." });
  }
  byId("name").select();
};
byId("naming").onsubmit = (event) => {
  event.preventDefault();
  if (byId("track").disabled) return;
  byId("track").disabled = true;
  send("draw", { box: corners(), name: byId("name").value });
};
