// Requests to roomsight, and telling the user how they went.

import { byId, element, token } from "./dom.js";

const NOTICE_MS = 5000;
const LOST = "No link to roomsight. Start it again, and open the address that it prints. Your work is saved.";

const notice = byId("notice");
let timer;

export const address = (path, query = {}) => `${path}?${new URLSearchParams({ ...query, token })}`;

// An error stays until it is clicked, or until the next notice. In a dialog it shows on top.
export function notify(text, kind = "good") {
  Object.assign(notice, { textContent: text, className: kind, hidden: !text });
  (document.querySelector("dialog[open]") ?? document.body).append(notice);
  notice.onclick = () => (notice.hidden = true);
  clearTimeout(timer);
  if (kind === "good") timer = setTimeout(notice.onclick, NOTICE_MS);
}

addEventListener("unhandledrejection", (event) => {
  if (!event.reason.refusal) return;
  event.preventDefault();
  notify(event.reason.message.replace(/^[a-z]+(?= )/, (word) => word[0].toUpperCase() + word.slice(1)), "bad");
});

export const refusal = (text) => Object.assign(new Error(text), { refusal: true });

async function request(url, options) {
  const response = await fetch(url, options).catch(() => Promise.reject(refusal(LOST)));
  if (!response.ok) throw refusal(await response.text());
  return response.json();
}

export const ask = (name, fields = {}) => request(address(`do/${name}`), { method: "POST", body: JSON.stringify(fields) });

export async function upload(slot, files, topic = "") {
  const batch = crypto.randomUUID().replaceAll("-", "");
  for (const [number, file] of files.entries()) {
    notify(`Reading ${file.name} (${number + 1} of ${files.length})`, "busy");
    await request(address("upload", { batch, name: file.name }), { method: "PUT", body: file });
  }
  await ask("choose", { slot, batch, topic });
  notify("");
}

export function watchJob(listener) {
  const socket = new WebSocket(`ws://${location.host}/${address("socket")}`);
  socket.onmessage = ({ data }) => listener(JSON.parse(data));
  socket.onclose = () => {
    if (document.body.classList.contains("ended")) return;
    listener(null);
    notify(LOST, "bad");
  };
}

// It does nothing on the second click of a double click, or while it is still at work.
export function button(text, action, properties = {}) {
  const made = element("button", { type: "button", ...properties }, text);
  made.onclick = async ({ detail }) => {
    if (detail > 1 || made.ariaBusy) return;
    made.ariaBusy = "true";
    await Promise.resolve().then(action).finally(() => (made.ariaBusy = null));
  };
  return made;
}
