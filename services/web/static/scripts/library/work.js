// The server's background work: enrichment, upkeep, and how far each has come.

import { send } from "../api.js";
import { make } from "../dom.js";
import { button } from "../parts/controls.js";
import { ask } from "../parts/dialogs.js";
import { progress, withCode } from "../parts/feedback.js";
import { capitalised, count, joined, number } from "../words.js";

const SHOWN_JOBS = 3;
const STAGES = [
  { name: "text", title: "Descriptions", words: "Search by describing a scene", action: "Describe frames" },
  {
    name: "ocr",
    title: "Text in pictures",
    words: "Search signs, screens and notes by their words",
    action: "Read text",
  },
  { name: "places", title: "Places", words: "Gather the views that you come back to", action: "Find places" },
  { name: "people", title: "People", words: "Group faces, so that you can name them", action: "Find people" },
];
export const UPKEEP = [
  {
    path: "/rescan",
    action: "Look for new photos",
    words: "Read what is new in the folders that were ingested.",
  },
  { path: "/check", action: "Check the library", words: "Verify that everything stored is intact." },
  { path: "/reindex", action: "Rebuild the index", words: "Fit the index to the library as it is now." },
];

export const chore = (words, control) => make("li.chore", make("div", words), control);

export function stages(enrichment, isBusy, onStarted) {
  return STAGES.map(({ name, title, words, action }) => {
    const { done, total, enabled } = enrichment[name];
    // Places are gathered by every run, so they have no switch.
    const start = () => send("POST", "/enrich", name === "places" ? {} : { [name]: true }).then(onStarted);
    const isDone = enabled && total > 0 && done >= total;
    const state = enabled ? `${number(done)} of ${count(total, "frame")}` : "off";
    return chore(
      [
        make("p", make("strong", title), make("span.muted.small", ` · ${state}`)),
        make("p.muted.small", words),
        done > 0 && !isDone && progress(title, done, total),
      ],
      isDone
        ? make("span.badge.good", "Up to date")
        : button(action, enabled || name !== "people" ? start : () => askForConsent(start), {
            disabled: isBusy || !total,
          }),
    );
  });
}

function askForConsent(start) {
  ask({
    title: "Turn on finding people?",
    content: [
      make("p", "memex will store a description of each face in your log, and group them."),
      make(
        "p.muted",
        "These are other people’s faces. They stay on this computer, and forgetting a person erases theirs.",
      ),
    ],
    confirm: "Turn on",
    onConfirm: start,
  });
}

export function jobList(jobs) {
  return jobs.slice(0, SHOWN_JOBS).map((job) => {
    const name = make("strong", capitalised(job.name));
    if (job.state === "running") {
      const words = joined(
        job.stage || "Starting",
        job.total && `${number(job.done)} of ${number(job.total)}`,
      );
      return chore(
        [name, make("p.muted.small", words), progress(job.name, job.done, job.total)],
        make("span.badge", "Running"),
      );
    }
    const isGood = job.state === "done" && job.result?.ok !== false;
    const lines = job.error ? [job.error] : outcome(job.result);
    return chore(
      [name, lines.map((line) => make("p.muted.small", withCode(line)))],
      make(isGood ? "span.badge.good" : "span.badge.bad", isGood ? "Done" : "Failed"),
    );
  });
}

/** A check answers with its problems; the other jobs answer with counts. */
function outcome(result) {
  if (result?.problems) return result.ok ? ["Everything is intact."] : result.problems;
  const counts = Object.entries(result ?? {}).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.length : value,
  ]);
  const told = counts.filter(([name, value]) => name !== "seconds" && Number.isInteger(value) && value > 0);
  return [
    capitalised(
      told.map(([name, value]) => `${name.replaceAll("_", " ")}: ${number(value)}`).join(" · ") ||
        "nothing was left to do.",
    ),
  ];
}
