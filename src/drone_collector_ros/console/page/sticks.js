// Keyboard and gamepad flight. Nothing is sent unless the page has the focus, so the drone hovers.

import { send } from "./link.js";

const BEAT_MS = 80;
const DEAD_ZONE = 0.15;
const AXES = [["KeyD", "KeyA"], ["KeyW", "KeyS"], ["ArrowUp", "ArrowDown"], ["ArrowRight", "ArrowLeft"]];
const HOLD_KEY = "Space";
const PAD = { axes: [[2, 1], [3, -1], [1, -1], [0, 1]], land: 1, hold: 5 };

const down = new Set();
let focused = document.hasFocus();
let moving = false;
let holding = false;
let padRested = false;

export const typing = ({ target }) => target.matches("input:not([type=checkbox])");

function readPad() {
  const pad = [...navigator.getGamepads()].find((each) => each?.mapping === "standard");
  const sticks = PAD.axes.map(([axis, sign]) => sign * (pad?.axes[axis] ?? 0));
  const pushed = sticks.map((value) => (Math.abs(value) > DEAD_ZONE ? value : 0));
  // A pad counts only once it has been seen at rest: it may be lying on its sticks.
  padRested = Boolean(pad) && (padRested || pushed.every((value) => !value));
  if (pad?.buttons[PAD.land].pressed) send("land");
  return { sticks: pushed.map((value) => value * padRested), hold: padRested && pad.buttons[PAD.hold].pressed };
}

// `pressed` is called when the hold key goes down, and never again while it stays down.
// `moved` is called when the sticks leave their rest.
export function fly(pressed, moved) {
  function beat() {
    if (!focused || document.hidden) return;
    const pad = readPad();
    const sticks = AXES.map(([more, less], axis) => down.has(more) - down.has(less) || pad.sticks[axis]);
    const hold = down.has(HOLD_KEY) || pad.hold;
    const wasMoving = moving;
    moving = sticks.some(Boolean);
    send("operate", { sticks: moving || wasMoving ? sticks : null, hold });
    if (moving && !wasMoving) moved();
    if (hold && !holding) pressed();
    holding = hold;
  }

  function release() {
    down.clear();
    focused = moving = padRested = false;
    send("operate", { sticks: [0, 0, 0, 0] });
  }

  addEventListener("keydown", (event) => {
    if (event.code === "Escape") return send("land");
    // After a shortcut, the key's release may never reach the page.
    if (event.ctrlKey || event.metaKey || event.altKey) return down.clear();
    if (typing(event) || ![HOLD_KEY, ...AXES.flat()].includes(event.code)) return;
    event.preventDefault();
    if (!event.repeat) down.add(event.code);
    beat();
  });
  addEventListener("keyup", (event) => {
    // Space must never press whichever button has the focus: that may be Take off.
    if (event.code === HOLD_KEY && !typing(event)) event.preventDefault();
    down.delete(event.code);
    beat();
  });
  addEventListener("contextmenu", () => down.clear());
  addEventListener("blur", release);
  addEventListener("focus", () => (focused = true));
  document.addEventListener("visibilitychange", () => document.hidden && release());
  setInterval(beat, BEAT_MS);
}
