// Adding photos from the browser. The queue outlives the view, so leaving the page does not stop it.

import { upload } from "../api.js";
import { fill, make } from "../dom.js";
import { button, chooseFiles } from "../parts/controls.js";
import { notify, progress } from "../parts/feedback.js";
import { icon } from "../parts/icons.js";
import { count, joined, number } from "../words.js";

const queue = [];
const report = make("div.upload-report");
let tally = null;

export const isUploading = () => queue.length > 0;

addEventListener("beforeunload", (event) => isUploading() && event.preventDefault());

async function add(files) {
  const wasIdle = !isUploading();
  queue.push(...files);
  if (!wasIdle) return;
  tally = { added: 0, known: 0, failed: [] };
  while (queue.length) {
    show();
    try {
      tally[(await upload(queue[0])) ? "added" : "known"] += 1;
    } catch (error) {
      tally.failed.push([queue[0].name, error.message]);
    }
    queue.shift();
  }
  show();
  notify(outcome());
}

function outcome() {
  const { added, known, failed } = tally;
  return joined(
    `Added ${count(added, "photo")}`,
    known && `${number(known)} already here`,
    failed.length && `${number(failed.length)} not added`,
  );
}

function show() {
  const done = tally.added + tally.known + tally.failed.length;
  const total = done + queue.length;
  fill(
    report,
    isUploading()
      ? [make("p", `Adding photo ${number(done + 1)} of ${number(total)}…`), progress("Upload", done, total)]
      : make("p", outcome()),
    tally.failed.length > 0 &&
      make(
        "ul.reasons",
        tally.failed.map(([name, reason]) => make("li", make("strong", name), make("span.muted", reason))),
      ),
  );
}

export function uploader() {
  const hover = (isOver) => () => zone.classList.toggle("hovered", isOver);
  const ondrop = (event) => {
    event.preventDefault();
    hover(false)();
    if (event.dataTransfer.files.length) add(event.dataTransfer.files);
  };
  const zone = make(
    "div.drop-zone",
    { ondragover: hover(true), ondragleave: hover(false), ondrop },
    icon("upload"),
    make("p.muted.for-mouse", "Drop photos here to keep them in the library"),
    button("Add photos", () => chooseFiles({ accept: "image/*", multiple: true }, add), { style: "primary" }),
  );
  return [zone, report];
}
