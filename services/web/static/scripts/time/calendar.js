// A year as a heat map of how many frames each day has.

import { address, amended } from "../addresses.js";
import { get } from "../api.js";
import { addDays, weekdayOf, wholeDays } from "../clock.js";
import { make } from "../dom.js";
import { emptyState, link, pageHeading, row, tabs } from "../parts/controls.js";
import { filterButton, filterChips, filtersIn, isFiltered } from "../parts/filters.js";
import { count, joined, longDate, monthName, weekdayLetter } from "../words.js";
import { timeTabs } from "./tabs.js";

const LEVELS = 4;
const A_MONDAY = "2024-01-01";

export async function calendarView({ query, signal }) {
  const { days } = await get("/days", filtersIn(query), signal);
  const top = [timeTabs("Calendar", filterButton(query)), row(filterChips(query))];
  if (!days.length) {
    const words = isFiltered(query)
      ? "Remove a filter to see more."
      : "Your frames have no dates, so they are only in the timeline.";
    return [
      top,
      emptyState("clock", make("h1", "No days to show"), words, link("Open the timeline", "#/timeline")),
    ];
  }
  const years = [...new Set(days.map(({ day }) => day.slice(0, 4)))];
  const year = years.includes(query.year) ? query.year : years.at(-1);
  const counts = new Map(
    days.filter(({ day }) => day.startsWith(year)).map(({ day, frames }) => [day, frames]),
  );
  const sorted = [...counts.values()].sort((one, other) => one - other);
  // By rank, so that one day of video does not leave all the others pale.
  const levelOf = (frames) => Math.ceil((LEVELS * (sorted.lastIndexOf(frames) + 1)) / sorted.length);
  const target = (day) =>
    isFiltered(query)
      ? address("/timeline", { ...filtersIn(query), ...wholeDays(day) })
      : address(`/days/${day}`);

  function cell(day) {
    const [number, frames] = [String(Number(day.slice(8))), counts.get(day)];
    const style = number === "1" ? { "grid-column": weekdayOf(day) + 1 } : null;
    if (!frames) return make("span", { style, "aria-hidden": true }, number);
    const name = `${longDate(day)}: ${count(frames, "frame")}`;
    return make(
      `a.level-${levelOf(frames)}`,
      { style, href: target(day), title: name, "aria-label": name },
      number,
    );
  }

  const summary = joined(
    count(counts.size, "day"),
    count(
      sorted.reduce((sum, frames) => sum + frames),
      "frame",
    ),
  );
  const yearTabs =
    years.length > 1 &&
    tabs(
      "Year",
      years.map((each) => [each, amended({ year: each }), each === year]),
    );
  const months = Array.from({ length: 12 }, (_, index) =>
    month(`${year}-${String(index + 1).padStart(2, "0")}`, cell),
  );
  return [top, pageHeading(year, summary, legend(), yearTabs), make("div.months", months)];
}

function month(prefix, cell) {
  const first = `${prefix}-01`;
  const days = Array.from({ length: 31 }, (_, index) => addDays(first, index)).filter((day) =>
    day.startsWith(prefix),
  );
  const letters = Array.from({ length: 7 }, (_, index) =>
    make("i", { "aria-hidden": true }, weekdayLetter(addDays(A_MONDAY, index))),
  );
  return make("div.month", make("h2", monthName(first)), make("div.days", letters, days.map(cell)));
}

function legend() {
  const swatches = Array.from({ length: LEVELS }, (_, index) => make(`span.level-${index + 1}`));
  return make("div.legend.muted.small", { "aria-hidden": true }, "Fewer frames", swatches, "More");
}
