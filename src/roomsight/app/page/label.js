// Adding an object: choosing a source, and drawing on one of its frames.

import { HINT, boxList, knownNames, labelsOf, requireNames } from "./boxes.js";
import { element } from "./dom.js";
import { Editor } from "./editor.js";
import { address, ask, button, refusal } from "./link.js";
import { fileChooser, scrubber, topicField } from "./sources.js";

export function addPanel(app) {
  const topic = topicField();
  const fromTopic = () => (topic.value.trim() ? app.collect({ topic: topic.value.trim() }) : Promise.reject(refusal("Type the camera's image topic first.")));
  return element(
    "div", { className: "row" },
    fileChooser("Add from a video, photos or a bag", "label", () => app.go("label"), () => topic.value.trim()),
    button("Fly a Tello", () => app.collect({}), { className: "job" }),
    button("Fly the simulator", () => app.collect({ sim: true }), { className: "job" }),
    button("Use a camera topic:", fromTopic, { className: "job" }), topic,
  );
}

export async function labelPage(app) {
  const source = await ask("source", { slot: "label" }).catch(async (error) => {
    await ask("forget", { slot: "label" });
    Promise.reject(error);
  });
  if (!source) {
    const advice = "Walk slowly round the object with a phone, or take one photo or several. For a bag with several cameras, type its topic first.";
    return element("section", {}, element("h2", {}, "Show it an object"), addPanel(app), element("p", { className: "hint" }, advice));
  }
  const editor = new Editor();
  let shot, drawnOn = source.index, kept = source.boxes.map(([name, box]) => ({ name, box })), saving = Promise.resolve();

  function changed() {
    if (shot.index === drawnOn || editor.boxes.length) [drawnOn, kept] = [shot.index, editor.boxes];
    const draft = { index: drawnOn, boxes: labelsOf({ boxes: kept }) };
    saving = saving.catch(() => {}).then(() => ask("draft", draft));
    showState();
  }

  function showState() {
    start.disabled = !editor.boxes.length;
    back.hidden = !kept.length || shot.index === drawnOn;
    back.textContent = `Back to your boxes, on frame ${drawnOn + 1}`;
  }

  const { list, show, segment } = boxList(editor, () => ({ shot: shot.shot }), changed, app.overview.name);
  const frames = scrubber("label", source, async (latest, settled) => {
    editor.locked = !settled;
    await editor.load(address("picture", { shot: (shot = latest).shot }), latest.size);
    editor.boxes = settled && shot.index === drawnOn ? kept : [];
    editor.paint();
    show();
    showState();
    editor.boxes.filter((each) => !each.outlines).forEach(segment);
  });
  const back = button("", () => frames.go(drawnOn), { hidden: true });
  const start = button("Label the rest", async () => {
    requireNames(editor);
    await saving;
    await ask("start", { kind: "label" });
  }, { className: "main job", id: "start", disabled: true });
  list.addEventListener("keyup", ({ key }) => key === "Enter" && start.focus());
  await frames.go(source.index);

  const aside = element(
    "aside", {}, element("h2", {}, source.name), element("p", { className: "hint" }, HINT), list, back, start,
    element("p", { className: "hint", hidden: source.seconds.length < 2 }, "A video is labelled from this frame on, so choose an early one that shows the whole object."),
    button("Choose something else", () => ask("forget", { slot: "label" }).then(app.show), { className: "job" }), knownNames(app.overview),
  );
  return element("section", { className: "bench" }, element("div", { className: "stage" }, editor.element, frames.bar), aside);
}
