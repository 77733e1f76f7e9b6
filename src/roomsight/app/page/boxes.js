// The list beside an editor: each box's name, and its mask as soon as that is known.

import { element } from "./dom.js";
import { ask, button, refusal } from "./link.js";

export const HINT = "Drag a tight box around each object. A box over an old one replaces it. Scroll to zoom, and drag with the right button to move.";

export const knownNames = ({ objects }) => element("datalist", { id: "names" }, ...objects.map(({ name }) => element("option", { value: name })));

export function nameField(properties) {
  const field = element("input", { placeholder: "Name", ariaLabel: "Name", maxLength: 100, autocomplete: "off", ...properties });
  field.setAttribute("list", "names");
  return field;
}

// `where` says which picture the editor shows. `changed` is called after every change.
export function boxList(editor, where, changed, suggestion = "") {
  const list = element("ul", { className: "boxes" });

  function row(item) {
    const field = nameField({ value: item.name });
    field.oninput = () => {
      item.name = field.value;
      editor.paint();
      changed();
    };
    field.onfocus = () => {
      editor.selected = item;
      editor.paint();
    };
    const state = element("span", { className: "hint" }, item.segmenting ? "Finding its mask" : "");
    item.row = { field, state };
    return element("li", {}, field, button("Remove", () => editor.remove(item)), state);
  }

  // One request at a time for a box, and again if it was moved meanwhile.
  async function segment(item) {
    if (item.segmenting) return;
    [item.segmenting, item.row.state.textContent] = [true, "Finding its mask"];
    try {
      for (let box; box !== item.box;) {
        const outlines = await ask("mask", { box: (box = item.box), ...where() });
        if (box === item.box) item.outlines = outlines;
      }
    } finally {
      [item.segmenting, item.row.state.textContent] = [false, ""];
      editor.paint();
    }
  }

  const show = () => list.replaceChildren(...editor.boxes.map(row));
  editor.addEventListener("draw", ({ detail }) => {
    detail.name = editor.boxes.length === 1 ? suggestion : "";
    show();
    detail.row.field.focus();
    detail.row.field.select();
  });
  editor.addEventListener("remove", show);
  for (const type of ["draw", "adjust"]) editor.addEventListener(type, ({ detail }) => segment(detail));
  for (const type of ["draw", "adjust", "remove"]) editor.addEventListener(type, changed);
  return { list, show, segment };
}

export const labelsOf = ({ boxes }) => boxes.map(({ name, box }) => [name, box]);

export function requireNames({ boxes }) {
  const unnamed = boxes.find(({ name }) => !name.trim());
  unnamed?.row.field.focus();
  if (unnamed) throw refusal("Give each box a name.");
}
