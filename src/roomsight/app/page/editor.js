// A picture with boxes to draw and adjust. A box is { name, box: [x1, y1, x2, y2], outlines }.

import { element } from "./dom.js";
import { notify } from "./link.js";

const MIN_SIDE = 8; // pixels of the picture
const DRAG = 4, HANDLE = 6, FONT = 14; // pixels of the screen
const SAME_BOX_IOU = 0.3;
const MAX_ZOOM = 24;
// Each handle's place in the box, and which of x1, y1, x2, y2 it moves.
const HANDLES = [
  [0, 0, [0, 1]], [1, 0, [2, 1]], [0, 1, [0, 3]], [1, 1, [2, 3]],
  [0.5, 0, [1]], [0.5, 1, [3]], [0, 0.5, [0]], [1, 0.5, [2]], [0.5, 0.5, [0, 1, 2, 3]],
];
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const area = ([x1, y1, x2, y2]) => Math.max(x2 - x1, 0) * Math.max(y2 - y1, 0);
const sorted = ([x1, y1, x2, y2]) => [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];

function iou(a, b) {
  const shared = area(a.map((side, at) => (at < 2 ? Math.max : Math.min)(side, b[at])));
  return shared / (area(a) + area(b) - shared);
}

// It sends "draw", "adjust", "remove", "pick" and "press" events, whose `detail` is the box.
export class Editor extends EventTarget {
  boxes = [];
  selected = null;
  locked = false;
  adjustable = true;
  #size = [1, 1];
  #view = [0, 0, 1];
  #drag = null;
  #image = shape("image", { preserveAspectRatio: "none" });
  #layer = shape("g");
  #svg = shape("svg", { tabindex: 0, "aria-label": "The picture. Drag to draw a box." }, this.#image, this.#layer);

  constructor() {
    super();
    const zoom = (text, factor, ariaLabel) => element("button", { ariaLabel, title: ariaLabel, onclick: () => this.#zoom(factor) }, text);
    const tools = element("div", { className: "zoom" }, zoom("+", 1.5, "Zoom in"), zoom("−", 1 / 1.5, "Zoom out"), zoom("Fit", 0, "Show it all"));
    this.element = element("div", { className: "editor" }, this.#svg, tools);
    Object.assign(this.#svg, {
      onpointerdown: (event) => this.#down(event),
      onpointermove: (event) => this.#move(event),
      onpointerup: (event) => this.#up(event),
      onkeydown: (event) => this.#key(event),
      oncontextmenu: (event) => event.preventDefault(),
      onwheel: (event) => {
        event.preventDefault();
        this.#zoom(event.deltaY < 0 ? 1.25 : 0.8, this.#place(event));
      },
    });
    new ResizeObserver(() => this.paint()).observe(this.element);
  }

  async load(url, size) {
    const response = await fetch(url);
    if (!response.ok) return;
    const old = this.#image.getAttribute("href"), image = new Image();
    image.src = URL.createObjectURL(await response.blob());
    await image.decode();
    for (const [name, value] of Object.entries({ href: image.src, width: size[0], height: size[1] })) this.#image.setAttribute(name, value);
    if (old) URL.revokeObjectURL(old);
    if (String(size) !== String(this.#size)) [this.#size, this.#view] = [size, [0, 0, 1]];
    this.paint();
  }

  remove(item) {
    this.boxes = this.boxes.filter((each) => each !== item);
    this.selected = null;
    this.#send("remove", item);
  }

  paint() {
    const [left, top, zoom] = this.#view, [width, height] = this.#size;
    this.#svg.setAttribute("viewBox", [left, top, width / zoom, height / zoom].join(" "));
    const unit = 1 / (this.#svg.getScreenCTM()?.a || 1);
    const drawing = this.#drag?.drawing ? [{ name: "", box: sorted(this.#drag.drawing) }] : [];
    this.#layer.replaceChildren(...[...this.boxes, ...drawing].map((item) => this.#figure(item, unit)));
  }

  #figure(item, unit) {
    const [x1, y1, x2, y2] = item.box, chosen = item === this.selected;
    const handles = (chosen && this.adjustable ? HANDLES : []).map(([across, down, sides]) => shape("circle", {
      cx: x1 + across * (x2 - x1), cy: y1 + down * (y2 - y1), r: HANDLE * unit, "data-sides": sides,
    }));
    return shape(
      "g", { class: `box ${item.kind ?? ""} ${chosen ? "selected" : ""}` },
      shape("path", { d: (item.outlines ?? []).map((points) => `M${points.join("L")}Z`).join("") }),
      shape("rect", { x: x1, y: y1, width: x2 - x1, height: y2 - y1 }),
      shape("text", { x: x1, y: Math.max(y1 - 5 * unit, FONT * unit), "font-size": FONT * unit, "stroke-width": 3 * unit }, item.caption ?? item.name),
      ...handles,
    );
  }

  #send(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
    this.paint();
  }

  #place({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.#svg.getScreenCTM().inverse());
    return [x, y].map((value, axis) => clamp(value, 0, this.#size[axis]));
  }

  #pan(corner, zoom) {
    this.#view = [...corner.map((value, axis) => clamp(value, 0, this.#size[axis] * (1 - 1 / zoom))), zoom];
    this.paint();
  }

  #zoom(factor, around) {
    const before = this.#view[2], zoom = clamp(before * factor, 1, MAX_ZOOM), box = this.selected?.box;
    around ??= [0, 1].map((axis) => (box ? (box[axis] + box[axis + 2]) / 2 : this.#view[axis] + this.#size[axis] / before / 2));
    this.#pan(around.map((value, axis) => value - ((value - this.#view[axis]) * before) / zoom), zoom);
  }

  #down(event) {
    const pans = event.button !== 0 || event.shiftKey;
    if (this.locked && !pans) return;
    this.#svg.setPointerCapture(event.pointerId);
    const sides = event.target.dataset.sides?.split(",").map(Number);
    this.#drag = { start: this.#place(event), screen: [event.clientX, event.clientY], view: this.#view, box: this.selected?.box, sides, pans };
    this.dispatchEvent(new CustomEvent("press"));
  }

  #move(event) {
    const drag = this.#drag;
    if (!drag) return;
    const here = this.#place(event), shift = [event.clientX - drag.screen[0], event.clientY - drag.screen[1]];
    if (!(drag.moved ||= Math.hypot(...shift) > DRAG)) return;
    if (drag.pans) return this.#pan(shift.map((value, axis) => drag.view[axis] - value / this.#svg.getScreenCTM().a), drag.view[2]);
    if (drag.sides) this.#shift(drag.box, drag.sides, here.map((value, axis) => value - drag.start[axis]));
    else drag.drawing = [...drag.start, ...here];
    this.paint();
  }

  #shift(from, sides, by) {
    const box = sorted(from.map((side, at) => clamp(side + sides.includes(at) * by[at % 2], 0, this.#size[at % 2])));
    if (Math.min(box[2] - box[0], box[3] - box[1]) >= MIN_SIDE) Object.assign(this.selected, { box, outlines: [] });
  }

  #up(event) {
    const drag = this.#drag;
    this.#drag = null;
    if (!drag || drag.pans) return;
    if (!drag.moved) return event.detail > 1 || this.#pick(drag.start);
    if (drag.sides) return this.#send("adjust", this.selected);
    const box = sorted(drag.drawing);
    if (Math.min(box[2] - box[0], box[3] - box[1]) < MIN_SIDE) {
      notify("That box is too small. Zoom in, or move closer to the object.", "bad");
      return this.paint();
    }
    // A box over an old one corrects it.
    const old = this.adjustable && this.boxes.find((each) => iou(each.box, box) > SAME_BOX_IOU);
    this.selected = Object.assign(old || { name: "" }, { box, outlines: [] });
    if (!old) this.boxes.push(this.selected);
    this.#send(old ? "adjust" : "draw", this.selected);
  }

  #pick([x, y]) {
    const under = this.boxes.filter(({ box: [x1, y1, x2, y2] }) => x1 <= x && x <= x2 && y1 <= y && y <= y2);
    this.selected = under.sort((a, b) => area(a.box) - area(b.box))[0] ?? null;
    if (!this.boxes.length) notify("Hold the button down, and drag from one corner of the object to the other.");
    this.#send("pick", this.selected);
  }

  #key(event) {
    if (!this.selected || !this.adjustable) return;
    if (["Delete", "Backspace"].includes(event.key)) this.remove(this.selected);
    if (!NUDGES[event.key]) return;
    event.preventDefault();
    this.#shift(this.selected.box, [0, 1, 2, 3], NUDGES[event.key]);
    this.#send("adjust", this.selected);
  }
}
