// Choosing what to look at, and moving through its frames.

import { element } from "./dom.js";
import { ask, button, upload } from "./link.js";

export function fileChooser(text, slot, then, topic = () => "") {
  const input = element("input", { type: "file", multiple: true, hidden: true });
  input.onchange = async () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) await upload(slot, files, topic()).then(then);
  };
  return element("span", {}, input, button(text, () => input.click(), { className: "main" }));
}

export const topicField = () => element("input", { placeholder: "/camera/image_raw", ariaLabel: "Camera topic", className: "topic" });

// `show` gets each frame that is fetched. While the slider moves, it gets a quick one nearby first.
export function scrubber(slot, source, show) {
  const last = Math.max(source.seconds.length - 1, 0);
  const slider = element("input", { type: "range", min: 0, max: last, value: source.index, ariaLabel: "Frame" });
  const caption = element("span", { className: "hint frame" });
  let wanted = null, fetching = null;

  async function fetchWanted() {
    for (let rough = true; wanted !== null;) {
      const index = wanted, shot = await ask("look", { slot, index, rough });
      const exact = shot.index === index || !source.seconds.length;
      if (exact && wanted === index) wanted = null;
      caption.textContent = `Frame ${shot.index + 1} of ${last + 1}`;
      await show(shot, wanted === null);
      rough = wanted !== index;
    }
  }

  function go(index) {
    slider.value = wanted = Math.min(Math.max(index, 0), last);
    return (fetching ??= fetchWanted().finally(() => (fetching = null)));
  }

  slider.oninput = () => go(slider.valueAsNumber);
  const step = (text, by, ariaLabel) => element("button", { ariaLabel, onclick: () => go(slider.valueAsNumber + by) }, text);
  const bar = element("div", { className: "scrubber", hidden: !last }, step("‹", -1, "Previous frame"), slider, step("›", 1, "Next frame"), caption);
  return { bar, go, index: () => slider.valueAsNumber };
}
