// The status line and the controls.

import { byId, element, more } from "./dom.js";
import { connect, on, send } from "./link.js";
import "./review.js";
import { fly, typing } from "./sticks.js";
import { freeze, frozen } from "./video.js";

const NOTICE_MS = 6000;
const SETTLE_MS = 600;

let status, noticedAt = -Infinity, listed = "";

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
    number.changedAt = performance.now();
    number.blur();
  };
  return [element("label", {}, toggle, ` ${name}`), number];
}

function begin() {
  document.body.dataset.mode = status.mode;
  byId("filters").append(...Object.entries(status.rates).flatMap(filterControls));
  byId("leave").hidden = !more.length;
  if (status.mode !== "drone") return;
  fly(() => blind() && !frozen() && start(), moved);
  addEventListener("keydown", shortcut);
}

// Only when they change, or a button could be replaced between its press and its release.
function showTargets(texts) {
  if (listed === (listed = JSON.stringify(texts))) return;
  byId("targets").replaceChildren(...texts.map((text, target) => element(
    "li", {}, text, status.mode === "drone" && !target && texts.length > 1 ? " (the drone follows this)" : "",
    element("button", { onclick: () => send("drop", { target }) }, "Remove"),
  )));
}

// What the collector uses, and not what was typed: it may have refused that.
function showRates() {
  for (const [name, rate] of Object.entries(status.rates)) {
    const number = byId(`rate-${name}`);
    if (number === document.activeElement || performance.now() < number.changedAt + SETTLE_MS) continue;
    byId(`use-${name}`).checked = rate > 0;
    number.value = rate || 1;
  }
}

function shortcut(event) {
  if (typing(event) || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const option = /^Digit[1-9]$/.test(event.code) && byId("pattern").options[event.code.at(-1) - 1];
  if (option) {
    option.selected = true;
    byId("pattern").dispatchEvent(new Event("change"));
  }
  if (event.code === "KeyC" && blind()) byId("clearance").click();
}

function show() {
  const { targets, battery, height } = status;
  const stale = document.body.classList.contains("stale");
  const idle = status.size && !stale ? "watching" : "waiting for the camera";
  byId("state").textContent = status.state ?? (status.saving ? "saving" : idle);
  byId("reason").textContent = status.blockers?.length ? `Cannot take off: ${status.blockers.join("; ")}` : status.reason ?? "";
  byId("battery").value = battery ?? 0;
  byId("charge").textContent = battery == null ? "no link" : `${battery}%`;
  byId("height").textContent = height == null ? "" : `${height.toFixed(1)} m`;
  showTargets(targets.map(({ name, status: seen }) => `${name}: ${stale ? "no video" : seen}`));
  showRates();
  byId("leave").disabled = Boolean(status.state) && !["grounded", "emergency"].includes(status.state);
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
  byId("state").textContent = "disconnected";
  byId("notice").textContent = "No link to roomsight. If it is still running, open the address that it printed.";
  for (const id of ["targets", "reason"]) byId(id).replaceChildren();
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
byId("start").onclick = start;
byId("leave").onclick = () => {
  send("leave");
  const [port, appToken] = more;
  location.assign(`http://${location.hostname}:${Number(port)}/#${appToken}`);
};
byId("pattern").onchange = ({ target }) => {
  withdrawClearance();
  if (status.state === "pattern") send("stop");
  target.blur();
};
byId("clearance").onchange = ({ target }) => target.checked || send("stop");
connect();
