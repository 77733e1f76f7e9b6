// The socket to roomsight.

export const token = location.hash.slice(1);
export const byId = (id) => document.getElementById(id);

const listeners = [];
let socket;

export function send(command, fields = {}) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ do: command, ...fields }));
}

// `listener` gets each message that has this key: status, picture, drawn, samples, refused, closed.
export function on(key, listener) {
  listeners.push([key, listener]);
}

function tell(message) {
  for (const [key, listener] of listeners) if (key in message) listener(message[key], message);
}

export function connect() {
  socket = new WebSocket(`ws://${location.host}/socket?token=${encodeURIComponent(token)}`);
  socket.onmessage = ({ data }) => tell(data instanceof Blob ? { picture: data } : JSON.parse(data));
  socket.onclose = () => tell({ closed: true });
}

// Text goes in as text, whatever markup it holds.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
