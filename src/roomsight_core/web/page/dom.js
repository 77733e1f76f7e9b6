// What every page needs.

export const [token, ...more] = location.hash.slice(1).split("&");
export const byId = (id) => document.getElementById(id);

// After a restart on the same port only the fragment differs, and a browser would not reload.
addEventListener("hashchange", () => location.reload());

// Text goes in as text, whatever markup it holds.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
