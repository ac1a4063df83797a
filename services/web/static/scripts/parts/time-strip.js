// A line through the whole log, with a mark wherever something was seen.

import { DAY, HOUR, toNumber, toTime } from "../clock.js";
import { make, percent } from "../dom.js";
import { dayAndMonth, monthAndYear, timeOfDay } from "../words.js";

const MOST_TICKS = 6;
const COLUMNS = 240;

const evenSteps = (length, write) => ({ length, write, at: (index) => index * length });
const monthSteps = (months, write) => ({
  length: months * 30.436875 * DAY,
  write,
  at: (index) => Date.UTC(1970, index * months),
});
const SCALES = [
  ...[0.25, 1, 2, 3, 6].map((hours) => evenSteps(hours * HOUR, timeOfDay)),
  ...[1, 2, 7, 14].map((days) => evenSteps(days * DAY, dayAndMonth)),
  ...[1, 2, 3, 6].map((months) => monthSteps(months, monthAndYear)),
  ...[1, 2, 5, 10, 50, 2000].map((years) => monthSteps(12 * years, (time) => time.slice(0, 4))),
];

function ticks(start, end) {
  const { length, write, at } = SCALES.find((scale) => (end - start) / scale.length <= MOST_TICKS);
  const first = Math.floor(start / length);
  const near = Array.from({ length: MOST_TICKS + 3 }, (_, offset) => at(first + offset));
  return near.filter((tick) => start <= tick && tick <= end).map((tick) => [tick, write(toTime(tick))]);
}

/**
 * `marks` have a `time`, a `title`, an `href` and may be `faint`. They repeat the list beside them,
 * so they are for the pointer only, and a screen reader hears `summary`.
 */
export function timeStrip({ first, last }, marks, summary) {
  const dated = marks.filter(({ time }) => time);
  if (!first || !dated.length) return null;
  const margin = Math.max((toNumber(last) - toNumber(first)) / 40, HOUR / 4);
  const [start, end] = [toNumber(first) - margin, toNumber(last) + margin];
  const share = (number) => (number - start) / (end - start);
  // One mark a column, the earliest in the list: thousands of visits cost no more than a few.
  const columns = new Map(
    dated.toReversed().map((mark) => [Math.round(share(toNumber(mark.time)) * COLUMNS), mark]),
  );
  const drawn = [...columns].map(([column, { title, href, faint }]) =>
    make(faint ? "a.mark.faint" : "a.mark", {
      href,
      title,
      tabindex: -1,
      style: { left: percent(column / COLUMNS) },
    }),
  );
  const scale = ticks(start, end).map(([tick, words]) =>
    make("span.tick", { style: { left: percent(share(tick)) } }, words),
  );
  return make(
    "div.time-strip",
    make("p.unseen", summary),
    make("div", { "aria-hidden": true }, scale, drawn),
  );
}
