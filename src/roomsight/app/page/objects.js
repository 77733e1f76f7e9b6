// Each object, with its captures and its coverage.

import { knownNames, nameField } from "./boxes.js";
import { dial } from "./dial.js";
import { counted, element } from "./dom.js";
import { addPanel } from "./label.js";
import { address, ask, button } from "./link.js";

function renameDialog(app, which, name) {
  const field = nameField({ value: name, required: true });
  const form = element(
    "form", {}, element("h2", {}, which === name ? `Rename ${name}` : `Rename this capture of ${name}`),
    element("p", { className: "hint" }, "Another object's name merges the two."),
    element("div", { className: "row" }, field, element("button", { className: "main" }, "Rename"), button("Cancel", () => dialog.close())),
  );
  const dialog = element("dialog", { className: "small" }, form);
  form.onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    app.edit("rename", { old: which, new: field.value });
  };
  return dialog;
}

function card(app, { name, picture, captures, coverage }, open) {
  const edits = (which) => (app.overview.editable ? [
    button("Rename", () => open(renameDialog(app, which, name))),
    button("Remove", () => app.edit("remove", { which })),
  ] : []);
  const rows = captures.map(([capture, count], number) => element(
    "li", { title: capture },
    button(`Capture ${number + 1}: ${counted(count, "label")}`, () => app.go("review", { name, capture }), { className: "link" }),
    ...edits(`${capture}/${name}`),
  ));
  const total = captures.reduce((sum, [, count]) => sum + count, 0);
  return element(
    "article", { className: "card" }, element("h3", { title: name }, name),
    element("div", { className: "row" }, element("img", { src: address("picture", picture), alt: "", loading: "lazy" }), dial(coverage)),
    element("div", { className: "row" }, button("Review", () => app.go("review", { name })), ...edits(name)),
    element("details", {}, element("summary", {}, `${counted(total, "label")} in ${counted(captures.length, "capture")}`), element("ul", {}, ...rows)),
  );
}

export function objectsPage(app) {
  const { objects, editable, waiting } = app.overview, page = element("section");
  const open = (dialog) => {
    page.append(dialog);
    dialog.onclose = () => dialog.remove();
    dialog.showModal();
    dialog.querySelector("input").select();
  };
  const advice = objects.length
    ? "A dial shows the views so far: near on the inside and far on the outside, and by side for a drone."
    : "Show roomsight an object, and draw one box around it. It labels the rest, and learns it in seconds.";
  page.append(
    editable ? addPanel(app) : element("p", {}, "roomsight did not collect this dataset, so it leaves its labels alone. You can still teach from it."),
    element("p", { className: "hint" }, advice),
    element("p", { hidden: !waiting }, `${counted(waiting, "frame")} waiting for masks. `, button("Label them now", () => ask("start", { kind: "refine" }), { className: "main job" })),
    element("div", { className: "cards" }, ...objects.map((each) => card(app, each, open))), knownNames(app.overview),
  );
  return page;
}
