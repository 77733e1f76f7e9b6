// The status line and the controls.

import { byId, connect, element, on, send } from "./link.js";
import "./review.js";
import { fly } from "./sticks.js";
import { freeze, frozen } from "./video.js";

const NOTICE_MS = 6000;

let status, noticedAt = -Infinity, labelling = false;

const pattern = () => (status.mode === "drone" ? byId("pattern").value : "manual");
const blind = () => Boolean(status.blind?.includes(pattern()));

function start() {
  noticedAt = -Infinity;
  send("start", { pattern: pattern(), clearance: byId("clearance").checked });
}

// Clearance is given for one place and one pattern.
function withdrawClearance() {
  byId("clearance").checked = false;
}

function moved() {
  withdrawClearance();
  if (frozen()) freeze(false);
}

function filterControls([name, rate]) {
  const toggle = element("input", { type: "checkbox", checked: rate > 0, id: `use-${name}` });
  const number = element("input", { type: "number", min: 0, max: 100, value: rate || 1, id: `rate-${name}` });
  number.ariaLabel = `Rate of ${name}`;
  toggle.onchange = number.onchange = () => {
    send("rates", { rates: { [name]: toggle.checked ? Number(number.value) : 0 } });
    number.blur();
  };
  return [element("label", {}, toggle, ` ${name}`), number];
}

function begin() {
  document.body.dataset.mode = status.mode;
  byId("filters").append(...Object.entries(status.rates).flatMap(filterControls));
  byId("name").value = status.name;
  if (status.mode === "drone") fly(() => blind() && !frozen() && start(), moved);
  if (status.mode === "still") {
    byId("start").textContent = "Label the video";
    byId("add").checked = true;
    freeze();
  }
}

function show() {
  const { targets, battery, height } = status;
  const idle = status.mode === "still" ? "draw a box" : status.size ? "watching" : "waiting for the camera";
  byId("state").textContent = status.state ?? (status.saving ? "saving" : idle);
  byId("reason").textContent = status.blockers?.length ? `Cannot take off: ${status.blockers.join("; ")}` : status.reason ?? "";
  byId("battery").value = battery ?? 0;
  byId("charge").textContent = battery == null ? "no link" : `${battery}%`;
  byId("height").textContent = height == null ? "" : `${height.toFixed(1)} m`;
  byId("targets").replaceChildren(...targets.map((each) => element("li", {}, `${each.name}: ${each.status}`)));
  byId("saved").textContent = `${status.saved} samples saved${status.saving ? ", saving" : ""}`;
  byId("adding").hidden = !targets.length;
  byId("blind").hidden = !blind();
  byId("clearance").disabled = !["hovering", "pattern"].includes(status.state);
  if (byId("clearance").disabled) withdrawClearance();
  byId("takeoff").disabled = status.state !== "grounded" || status.blockers.length > 0;
  byId("freeze").disabled = !status.size;
  byId("start").disabled = !targets.length || status.saving || blind() || frozen();
  byId("stop").disabled = !status.saving && status.state !== "pattern";
  byId("finish").disabled = !targets.length;
  if (performance.now() - noticedAt > NOTICE_MS) {
    byId("notice").textContent = status.problem || (status.complaint ? `The drone said: ${status.complaint}` : "");
  }
}

on("status", (latest) => {
  const first = !status;
  if (status?.state === "pattern" && latest.reason === "the pattern is done") withdrawClearance();
  status = latest;
  if (first) begin();
  show();
});
on("refused", (text) => {
  [byId("notice").textContent, noticedAt] = [text, performance.now()];
});
on("drawn", withdrawClearance);
on("closed", () => {
  byId("state").textContent = labelling ? "labelling" : "disconnected";
  byId("notice").textContent = labelling
    ? "Labelling goes on in the terminal. You can close this page."
    : "No link to roomsight. If it is still running, open the address that it printed.";
  document.body.classList.add("stale");
  for (const button of document.querySelectorAll("button")) button.disabled = true;
});

for (const command of ["takeoff", "land", "emergency", "stop", "finish"]) {
  byId(command).onclick = ({ target }) => {
    send(command);
    target.blur();
    byId("guard").open = false;
  };
}
byId("start").onclick = () => {
  labelling = status.mode === "still";
  start();
};
byId("pattern").onchange = ({ target }) => {
  withdrawClearance();
  if (status.state === "pattern") send("stop");
  target.blur();
};
byId("clearance").onchange = ({ target }) => target.checked || send("stop");
connect();
