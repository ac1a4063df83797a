// The frames of the timeline's days, fetched a page at a time as they come into view.

import { get } from "../api.js";
import { dayOf, wholeDays } from "../clock.js";

const FIRST_PAGE = 150;
const LARGEST_PAGE = 5000;
const DAYS_KEPT = 60;

/** Days with their counts, in the order shown. Frames with no date come last, as a day of null. */
export async function listDays(filters, newestFirst, status, signal) {
  const { days } = await get("/days", filters, signal);
  const undated =
    status.undated && (Object.keys(filters).length ? await countUndated(filters, signal) : status.undated);
  return [...(newestFirst ? days.reverse() : days), ...(undated ? [{ day: null, frames: undated }] : [])];
}

// The API sorts undated frames after the newest, so they are what a list from the newest starts with.
async function countUndated(filters, signal) {
  let [total, past] = [0, null];
  for (let limit = FIRST_PAGE; ; limit = LARGEST_PAGE) {
    const { frames, next } = await get("/frames", { ...filters, newest_first: true, limit, past }, signal);
    total += frames.filter((frame) => !frame.taken_at).length;
    if (next === null || frames.at(-1).taken_at) return total;
    past = next;
  }
}

export class DayPages {
  #kept = new Map();

  constructor(filters, newestFirst, signal) {
    Object.assign(this, { filters, newestFirst, signal });
  }

  /** The day's frames from `start` up to `end`. */
  async slice(day, start, end) {
    const pages = this.#kept.get(day) ?? { frames: [], past: null, isWhole: false };
    this.#kept.delete(day);
    this.#kept.set(day, pages);
    if (this.#kept.size > DAYS_KEPT) this.#kept.delete(this.#kept.keys().next().value);
    while (pages.frames.length < end && !pages.isWhole) {
      pages.loading ??= this.#fetchMore(day, pages, end).finally(() => (pages.loading = null));
      await pages.loading;
    }
    return pages.frames.slice(start, end);
  }

  async #fetchMore(day, pages, end) {
    const limit = Math.min(end - pages.frames.length + FIRST_PAGE, LARGEST_PAGE);
    const query = {
      ...this.filters,
      ...this.#bounds(day),
      newest_first: this.newestFirst || !day,
      limit,
      past: pages.past,
    };
    const { frames, next } = await get("/frames", query, this.signal);
    pages.frames.push(...frames.filter(({ taken_at: time }) => (time && dayOf(time)) === day));
    Object.assign(pages, { past: next, isWhole: next === null || (!day && Boolean(frames.at(-1).taken_at)) });
  }

  /** The day, less what the filters cut from its ends. */
  #bounds(day) {
    if (!day) return {};
    const whole = wholeDays(day);
    const within = (name) => (this.filters[name]?.startsWith(day) ? this.filters[name] : whole[name]);
    return { after: within("after"), before: within("before") };
  }
}
