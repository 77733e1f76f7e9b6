// The socket to roomsight.

import { token } from "./dom.js";

const listeners = [];
let socket;

export function send(command, fields = {}) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ do: command, ...fields }));
}

// `listener` gets each message that has this key: status, picture, drawn, samples, refused, closed.
export function on(key, listener) {
  listeners.push([key, listener]);
}

export function tell(message) {
  for (const [key, listener] of listeners) if (key in message) listener(message[key], message);
}

export function connect() {
  socket = new WebSocket(`ws://${location.host}/socket?token=${encodeURIComponent(token)}`);
  socket.onmessage = ({ data }) => tell(data instanceof Blob ? { picture: data } : JSON.parse(data));
  socket.onclose = () => tell({ closed: true });
}
