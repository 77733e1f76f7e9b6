// Looking through the labels, and correcting them.

import { HINT, boxList, knownNames, labelsOf, requireNames } from "./boxes.js";
import { counted, element } from "./dom.js";
import { Editor } from "./editor.js";
import { address, ask, button, notify } from "./link.js";

async function enlarge(app, page, frames, at) {
  const frame = frames[at], { file } = frame, editor = new Editor();
  const editable = app.overview.editable && frame.split !== "not refined";
  const outlines = await ask("outlines", { file });
  editor.boxes = frame.labels.map(([name, box], row) => ({ name, box, outlines: outlines[row] }));
  editor.locked = !editable;
  const { list, show } = boxList(editor, () => ({ file }), () => {
    save.disabled = false;
    for (const step of steps) step.disabled = true;
  }, app.query.name ?? frames.find((each) => each.labels.length)?.labels[0][0]);
  const save = button("Save", async () => {
    requireNames(editor);
    const done = await ask("relabel", { file, labels: labelsOf(editor) });
    dialog.close();
    notify(done);
    await app.show();
  }, { className: "main", id: "save", disabled: true, hidden: !editable });
  const steps = [["Previous", at - 1], ["Next", at + 1]].map(([text, to]) => (
    button(text, () => enlarge(app, page, frames, to).then(() => dialog.close()), { disabled: !frames[to] })
  ));
  list.inert = !editable;
  const aside = element(
    "aside", {}, element("h2", {}, describe(frame)), element("p", { className: "hint", hidden: !editable }, HINT), list,
    element("div", { className: "row" }, save, button("Close", () => dialog.close())), element("div", { className: "row" }, ...steps),
  );
  const dialog = element("dialog", {}, element("div", { className: "bench" }, element("div", { className: "stage" }, editor.element), aside));
  dialog.onclose = () => dialog.remove();
  show();
  await editor.load(address("picture", { file }), frame.size);
  page.append(dialog);
  dialog.showModal();
}

function describe({ labels, split, doubt }) {
  if (split === "dropped") return `Dropped: ${doubt}`;
  return `${labels.map(([name]) => name).join(", ")} · ${doubt || split}`;
}

export async function reviewPage(app) {
  const { name = "", capture = "", hide = "" } = app.query, { objects, editable } = app.overview;
  const { frames, page: number, pages, count, dropped } = await ask("frames", { name, capture, dropped: !hide, page: Number(app.query.at) || 0 });
  const page = element("section"), go = (changes) => app.go("review", { name, capture, hide, ...changes });
  const ticked = () => tiles.filter(({ tick }) => tick.checked && !tick.disabled);

  // A removed tile keeps its place, so that a second click cannot hit the next one.
  async function remove(chosen, only) {
    notify(await ask("remove_frames", { files: chosen.map(({ frame }) => frame.file), name: only }));
    for (const { figure, tick } of chosen) Object.assign(figure, { className: "gone", inert: (tick.disabled = true) });
    showTicks();
    await app.refresh();
  }

  const tiles = frames.map((frame, at) => {
    const removable = editable && frame.split !== "dropped", caption = describe(frame);
    const tick = element("input", { type: "checkbox", ariaLabel: "Select", hidden: !removable, disabled: !removable, onchange: () => showTicks() });
    const image = element("img", { src: address("picture", { file: frame.file, tile: 1 }), alt: caption, loading: "lazy" });
    const figure = element(
      "figure", { className: frame.doubt ? "doubt" : "" }, button(image, () => enlarge(app, page, frames, at), { className: "picture" }), tick,
      button("Remove", () => remove([tiles[at]]), { className: "remove", hidden: !removable }), element("figcaption", { title: caption }, caption),
    );
    return { frame, figure, tick };
  });

  const many = [button("", () => remove(ticked())), button(`Remove only their ${name} labels`, () => remove(ticked(), name))];
  function showTicks() {
    many[0].textContent = `Remove ${counted(ticked().length, "frame")}`;
    [many[0].hidden, many[1].hidden] = [!ticked().length, !ticked().length || !name];
  }
  function tickAll() {
    const wanted = !ticked().length;
    for (const { tick } of tiles) tick.checked = wanted && !tick.disabled;
    showTicks();
  }
  showTicks();

  const options = objects.map((each) => element("option", { value: each.name, selected: each.name === name }, each.name));
  const chooser = element("select", { ariaLabel: "Object", onchange: () => go({ name: chooser.value, capture: "" }) }, element("option", { value: "" }, "All objects"), ...options);
  page.append(
    element(
      "div", { className: "row tools" }, chooser,
      button("One capture: show all", () => go({ capture: "" }), { hidden: !capture }),
      button(`${hide ? "Show" : "Hide"} ${dropped} dropped`, () => go({ hide: hide ? "" : "1" }), { hidden: !dropped }),
      button("Select all or none", tickAll, { hidden: !editable || !count }), ...many,
      element("span", { className: "hint grow" }, count ? `${counted(count, "frame")}. Click one to enlarge or correct it.` : "There are no frames yet. Add an object first."),
      ...(pages > 1 ? [button("‹", () => go({ at: number - 1 }), { disabled: !number }), `${number + 1} of ${pages}`, button("›", () => go({ at: number + 1 }), { disabled: number === pages - 1 })] : []),
      button("Teach", () => ask("start", { kind: "teach" }), { className: "main job", id: "teach", disabled: !objects.length }),
    ),
    element("div", { className: "tiles" }, ...tiles.map(({ figure }) => figure)), knownNames(app.overview),
  );
  return page;
}
