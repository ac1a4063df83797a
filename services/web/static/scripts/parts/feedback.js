// Waiting, success and failure, always in words.

import { fill, make } from "../dom.js";
import { icon } from "./icons.js";

const NOTICE_TIME = 6000;
const pending = new Set();

export function notify(words, { lasting = false, isProblem = false } = {}) {
  const notice = make(isProblem ? "p.notice.bad" : "p.notice", words);
  document.querySelector(".notices").append(notice);
  if (!lasting) setTimeout(() => notice.remove(), isProblem ? 2 * NOTICE_TIME : NOTICE_TIME);
  return notice;
}

export const waiting = (words) => make("p.waiting", { role: "status" }, words);

/** The server writes commands between backticks. */
export const withCode = (words) =>
  words.split("`").map((part, index) => (index % 2 ? make("code", part) : part));

export const problem = (error) =>
  make("p.problem", { role: "alert" }, icon("warning"), make("span", withCode(error.message)));

export const remark = (words) => words && make("p.remark", words);

export function progress(name, done, total) {
  return make("progress", { "aria-label": name, max: total || null, value: total ? done : null });
}

/** A place that says `words` until `load` has made its content, or says why it could not. */
export function later(words, load) {
  const place = make("div.later", waiting(words));
  const work = load()
    .then((content) => fill(place, content))
    .catch((error) => error.name === "AbortError" || fill(place, problem(error)))
    .finally(() => pending.delete(work));
  pending.add(work);
  return place;
}

export async function settled() {
  while (pending.size) await Promise.all(pending);
}

/** Runs what a user asked for, and tells them if it failed. */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") notify(error.message, { isProblem: true });
  }
}
