// The frame of the app: its pages, the running job, and undo.

import { byId, element, token } from "./dom.js";
import { labelPage } from "./label.js";
import { address, ask, button, notify, watchJob } from "./link.js";
import { objectsPage } from "./objects.js";
import { reviewPage } from "./review.js";
import { tryPage } from "./try.js";

const mapPage = () => element("iframe", { src: address("map"), title: "The object map" });
const PAGES = {
  objects: ["Objects", objectsPage], label: ["Label", labelPage], review: ["Review", reviewPage],
  try: ["Teach and try", tryPage], map: ["Map", mapPage],
};
const JOBS = { label: "Labelling", refine: "Labelling", collect: "Capturing", teach: "Teaching", train: "Training", map: "Mapping" };
const ENDINGS = { running: "", done: " is done.", failed: " failed:", stopped: " was stopped.", interrupted: " was interrupted when roomsight last ran." };

let job, visits = 0;

// What every page is given.
const app = {
  overview: null,
  query: {},
  go(page, query = {}) {
    history.pushState(null, "", `?${new URLSearchParams({ page, ...query })}${location.hash}`);
    return app.show();
  },
  async refresh() {
    const { dataset, undo, map } = (app.overview = await ask("overview"));
    byId("dataset").textContent = dataset;
    Object.assign(byId("undo"), { hidden: !undo, textContent: `Undo: ${undo}`, title: `Undo: ${undo}` });
    byId("to-map").hidden = !map;
  },
  async show() {
    const visit = ++visits;
    await app.refresh();
    app.query = Object.fromEntries(new URLSearchParams(location.search));
    const page = Object.hasOwn(PAGES, app.query.page) ? app.query.page : app.overview.draft ? "label" : "objects";
    const content = await PAGES[page][1](app);
    if (visit !== visits) return;
    for (const link of byId("pages").children) link.ariaCurrent = link.id === `to-${page}` ? "page" : null;
    byId("page").replaceChildren(content);
    byId("page").dataset.page = page;
  },
  async edit(name, fields) {
    notify(await ask(name, fields));
    await app.show();
  },
  // The console has a tab to itself: in a frame, its flight keys would die at a click outside it.
  async collect(fields) {
    await ask("collect", fields);
    app.wantsConsole = true;
  },
};

const openConsole = () => location.assign(`${job.url}&${location.port}&${token}`);

function ended({ kind, capture }) {
  if (kind === "label") byId("finish").hidden = !app.overview.command;
  if (["label", "refine", "collect"].includes(kind)) return app.go("review", capture ? { capture } : {});
  return kind === "map" ? app.go("map") : byId("page").dataset.page === "try" ? app.show() : app.go("try");
}

function showJob(latest) {
  const before = job;
  job = latest;
  byId("job").hidden = !job;
  document.body.classList.toggle("working", job?.state === "running");
  if (!job) return;
  const running = job.state === "running";
  byId("job").className = job.state;
  byId("job-title").textContent = JOBS[job.kind] + ENDINGS[job.state];
  byId("job-text").textContent = byId("job-text").title = job.text;
  byId("job-bar").hidden = !running;
  job.share === null ? byId("job-bar").removeAttribute("value") : (byId("job-bar").value = job.share);
  Object.assign(byId("job-resume"), {
    hidden: running ? !job.url : !["stopped", "interrupted"].includes(job.state),
    textContent: running ? "Open the console" : "Go on",
    onclick: running ? openConsole : () => ask("start", { kind: job.kind === "collect" ? "refine" : job.kind }),
  });
  Object.assign(byId("job-dismiss"), { hidden: running && Boolean(job.url), disabled: running && job.stopping, textContent: running ? "Stop" : "Close" });
  if (running && job.url && app.wantsConsole) {
    app.wantsConsole = false;
    openConsole();
  }
  if (job.state === "done" && before !== undefined && (before?.state !== "done" || before.number !== job.number)) ended(job);
}

byId("pages").append(...Object.entries(PAGES).map(([page, [title]]) => button(title, () => app.go(page), { id: `to-${page}` })));
byId("undo").replaceWith(button("", () => app.edit("undo"), { id: "undo", hidden: true }));
byId("job-dismiss").onclick = () => ask("dismiss");
byId("finish").onclick = async () => {
  document.body.classList.add("ended");
  await ask("finish");
  document.body.replaceChildren(element("main", {}, element("p", {}, "Everything is saved. You can close this tab.")));
};
addEventListener("popstate", app.show);
await app.show();
watchJob(showJob);
