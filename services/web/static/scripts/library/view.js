// The library: its size, what the server is doing, and what can be added or erased.

import { get, library, send } from "../api.js";
import { fill, make } from "../dom.js";
import { button, growingList, link, pageHeading, row } from "../parts/controls.js";
import { later, problem, remark } from "../parts/feedback.js";
import { count, fileName, joined, number, shortDate, size } from "../words.js";
import { forgetForm } from "./forgetting.js";
import { poll } from "./polling.js";
import { uploader } from "./upload.js";
import { UPKEEP, chore, jobList, stages } from "./work.js";

const MOST_SKIPPED = 1000;

const panel = (title, ...content) => make("section.panel", make("h2", title), content);

/** A place that is drawn anew only when its data differ, so that polling leaves focus and selection alone. */
function live(selector, draw, attributes = {}) {
  const element = make(selector, attributes);
  let drawn;
  const show = (...data) => {
    const latest = JSON.stringify(data);
    if (latest !== drawn) fill(element, draw(...data));
    drawn = latest;
  };
  return { element, show };
}

export async function libraryView({ status: atFirst, signal }) {
  const trouble = live("div", (message) => message && problem({ message }));
  const figures = live("div", (status) => [sizes(status), arrivals(status.frames, atFirst.frames)]);
  const jobs = live(
    "div",
    (recent) => recent.length > 0 && panel("Background work", make("ul.chores", jobList(recent))),
  );
  const enrichment = live("ul.chores", (state, isBusy) => stages(state, isBusy, look));
  const upkeep = live("ul.chores", (isBusy) =>
    UPKEEP.map(({ path, action, words }) =>
      chore(
        make("p.muted", words),
        button(action, () => send("POST", path).then(look), { disabled: isBusy }),
      ),
    ),
  );
  const skipped = live("div", (total) => skippedFiles(total, signal));

  async function look() {
    const [status, { jobs: recent }, state] = await Promise.all(
      ["/status", "/jobs", "/enrich"].map((path) => get(path, {}, signal)),
    );
    const isBusy = recent[0]?.state === "running";
    trouble.show(null);
    figures.show(status);
    jobs.show(recent);
    enrichment.show(state, isBusy);
    upkeep.show(isBusy);
    skipped.show(status.skipped);
    // A job changes what a search would find.
    if (isBusy) library.dispatchEvent(new Event("change"));
  }

  await look();
  poll(look, signal, (error) => trouble.show(error.message));
  const exports = ["csv", "jsonl"].map((format) =>
    link(`Export as ${format.toUpperCase()}`, `/api/export?format=${format}`, {
      symbol: "download",
      download: `memex.${format}`,
    }),
  );
  return [
    pageHeading("Library", atFirst.library, exports),
    trouble.element,
    figures.element,
    make(
      "div.panels",
      make(
        "div",
        jobs.element,
        panel("Enrichment", enrichment.element),
        panel("Upkeep", upkeep.element),
        panel("Missing originals", missingFiles(signal)),
      ),
      make(
        "div",
        panel("Add photos", uploader()),
        panel("Skipped files", skipped.element),
        panel("Forget a range of time", forgetForm()),
      ),
    ),
  ];
}

function sizes(status) {
  const figures = [
    ["Frames", number(status.frames)],
    ["On disk", size(status.bytes)],
    ["First", status.first && shortDate(status.first)],
    ["Latest", status.last && shortDate(status.last)],
    ["Without a date", status.undated && number(status.undated)],
  ];
  return make(
    "dl.figures",
    figures.map(([name, value]) => value && make("div", make("dt", name), make("dd", value))),
  );
}

// An ingest in a terminal is no job of the server's, but its frames show up here as they are stored.
function arrivals(frames, atFirst) {
  if (!frames)
    return remark([
      "The library is empty. Run ",
      make("code", "memex ingest ~/Pictures"),
      " in a terminal, or add photos below.",
    ]);
  return remark(
    frames > atFirst && `${count(frames - atFirst, "frame")} came in since you opened this page.`,
  );
}

const fileItem = (path, words) =>
  make("li", make("strong", fileName(path)), words && make("span", words), make("span.muted.small", path));

function skippedFiles(total, signal) {
  if (!total) return make("p.muted", "None. Every file could be read.");
  return later("Listing them…", async () => {
    const { skipped } = await get("/skipped", { limit: MOST_SKIPPED }, signal);
    return [
      make("p.muted", `${count(total, "file")} could not be read.`),
      growingList("ul.reasons", skipped, ({ path, reason }) => fileItem(path, reason), 8),
    ];
  });
}

// It touches every file, so it is done only on request.
function missingFiles(signal) {
  const found = make("div");
  const load = async () => {
    const { frames, away } = await get("/missing", {}, signal);
    if (!frames.length && !away) return remark("Every original is in its place.");
    return [
      remark(
        joined(
          frames.length && `${count(frames.length, "frame")} whose file is gone`,
          away && `${count(away, "frame")} on a drive that is away`,
        ),
      ),
      growingList("ul.reasons", frames, ({ path }) => fileItem(path), 8),
    ];
  };
  const start = button("List missing originals", () => fill(found, later("Looking for each file…", load)));
  return [
    make("p.muted", "Frames whose file is away can still be found, and show their thumbnail."),
    row(start),
    found,
  ];
}
