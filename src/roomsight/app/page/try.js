// Teaching, running the model, and correcting it.

import { knownNames, nameField } from "./boxes.js";
import { element } from "./dom.js";
import { Editor } from "./editor.js";
import { address, ask, button, notify } from "./link.js";
import { fileChooser, scrubber, topicField } from "./sources.js";

const MODELS = { teach: "The taught model", train: "DUNet" };
const HINT = "Click a wrong detection to say “not this one”. Drag a box round an object that it missed. Then teach again.";

// They outlast the page, so that teaching again shows the same frame.
let model = "teach", place = { name: null, index: 0 };

function viewer(app, source) {
  const editor = Object.assign(new Editor(), { adjustable: false }), live = !source.seconds.length;
  const found = element("p", { id: "found" }), field = nameField({ required: true });
  const adding = element("form", { className: "row", hidden: true }, field, element("button", { className: "main" }, "Add"));
  let shot, playing = false, held = false;

  const frames = scrubber("try", source, async (latest, settled) => {
    const detections = settled && app.overview.models.length ? await ask("detect", { shot: latest.shot, model }) : null;
    if (held) return; // The user is pointing at the frame before.
    await editor.load(address("picture", { shot: (shot = latest).shot }), latest.size);
    editor.boxes = (detections ?? []).map(({ name, score, box }) => ({ name, box, caption: `${name} ${score.toFixed(2)}`, kind: "found" }));
    editor.paint();
    [place, adding.hidden] = [{ name: source.name, index: latest.index }, true];
    found.textContent = detections ? `Found: ${detections.map(({ name }) => name).join(", ") || "nothing"}` : "";
  });

  // At the recording's own speed, leaving out the frames that the model has no time for.
  async function play() {
    const first = frames.index() === source.seconds.length - 1 ? 0 : frames.index(), start = performance.now();
    [playing, held, toggle.textContent] = [true, false, "Pause"];
    try {
      do {
        const now = source.seconds[first] + (performance.now() - start) / 1000;
        await frames.go(live ? 0 : source.seconds.findLastIndex((each) => each <= now));
      } while (playing && toggle.isConnected && (live || frames.index() < source.seconds.length - 1));
    } finally {
      [playing, toggle.textContent] = [false, "Play"];
    }
  }
  const toggle = element("button", { id: "play", hidden: source.seconds.length === 1, onclick: () => (playing ? (playing = false) : play()) }, "Play");

  for (const type of ["input", "click"]) frames.bar.addEventListener(type, () => (held = playing = false), true);
  editor.addEventListener("press", () => ([held, playing] = [true, false]));
  editor.addEventListener("pick", async ({ detail: item }) => {
    if (item?.kind !== "found") return;
    Object.assign(item, { kind: "rejected", caption: `not ${item.name}` });
    notify(await ask("reject", { shot: shot.shot, name: item.name, box: item.box }));
    await app.refresh();
  });
  editor.addEventListener("draw", ({ detail: item }) => {
    editor.boxes = editor.boxes.filter((each) => each.kind || each === item);
    [adding.hidden, field.value] = [false, field.value || app.overview.objects[0]?.name || ""];
    field.focus();
    field.select();
    adding.onsubmit = async (event) => {
      event.preventDefault();
      adding.hidden = true;
      notify("Finding its mask", "busy");
      notify(await ask("add", { shot: shot.shot, name: field.value, box: item.box }));
      Object.assign(item, { kind: "added", name: field.value });
      editor.paint();
      await app.refresh();
    };
  });
  const first = frames.go(place.name === source.name ? place.index : 0);
  if (live) first.then(play);
  const stage = element("div", { className: "stage" }, editor.element, element("div", { className: "row" }, toggle, frames.bar));
  return { stage, panel: [found, element("p", { className: "hint" }, HINT), adding] };
}

export async function tryPage(app) {
  const { models, objects } = app.overview, topic = topicField();
  const source = await ask("source", { slot: "try" }).catch((error) => void Promise.reject(error));
  model = models.includes(model) ? model : models[0];
  const start = (kind, text, properties) => button(text, () => ask("start", { kind }).then(() => (model = kind)), { id: kind, disabled: !objects.length, className: "job", ...properties });
  const options = models.map((kind) => element("option", { value: kind, selected: kind === model }, MODELS[kind]));
  const chooser = element("select", { ariaLabel: "Model", hidden: models.length < 2, onchange: () => app.show((model = chooser.value)) }, ...options);
  const empty = element("p", { className: "empty" }, !objects.length ? "Add an object first." : models.length ? "Choose a photo, a video or a bag from another place, or a live camera." : "Press Teach.");
  const { stage, panel } = source ? viewer(app, source) : { stage: element("div", { className: "stage" }, empty), panel: [] };
  const aside = element(
    "aside", {}, element("h2", {}, "1. Teach"),
    element("div", { className: "row" }, start("teach", models.includes("teach") ? "Teach again" : "Teach", { className: "main job" }), start("train", "Train DUNet"), chooser),
    element("p", { className: "hint" }, "Teaching takes seconds, and works in other places. DUNet takes minutes, and is far quicker to run."),
    element("h2", {}, source ? `2. Try it on ${source.name}` : "2. Try it"),
    fileChooser("Choose a photo, video or bag", "try", app.show, () => topic.value.trim()),
    element("div", { className: "row" }, button("Watch:", () => ask("choose", { slot: "try", topic: topic.value.trim() || topic.placeholder }).then(app.show)), topic),
    ...panel, button("Map this bag's objects", () => ask("start", { kind: "map" }), { className: "job", hidden: !source?.bag || !models.includes("teach") }), knownNames(app.overview),
  );
  return element("section", { className: "bench" }, stage, aside);
}
