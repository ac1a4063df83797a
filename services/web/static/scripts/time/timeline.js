// Every frame, newest first, with a scrubber through the years.

import { amended } from "../addresses.js";
import { make, percent, setStyle } from "../dom.js";
import { emptyState, row } from "../parts/controls.js";
import { filterButton, filterChips, filtersIn } from "../parts/filters.js";
import { dayAndMonth, monthAndYear, shortDate } from "../words.js";
import { DayPages, listDays } from "./day-pages.js";
import { Scroller } from "./scroller.js";
import { Selection } from "./selection.js";
import { timeTabs } from "./tabs.js";

const REST = 150;
const CLOSEST_LABELS = 0.045;

export async function timelineView({ query, status, signal }) {
  const [filters, newestFirst] = [filtersIn(query), query.order !== "oldest"];
  const days = await listDays(filters, newestFirst, status, signal);
  const selection = new Selection();
  const top = [
    make("h1.unseen", "Timeline"),
    timeTabs("Timeline", filterButton(query), days.length > 0 && selection.toggle),
    row(filterChips(query)),
  ];
  if (!days.length)
    return [top, emptyState("filter", "No frames pass these filters", "Remove one to see more.")];

  const scrubber = makeScrubber(days, (day) => scroller.jumpTo({ day }));
  let resting;
  const scroller = new Scroller(days, new DayPages(filters, newestFirst, signal), {
    onTile: (tile, frame) => selection.watch(tile, frame),
    onMove({ day, index, past }) {
      scrubber.show(day);
      // The address follows the reader, so that Back and reload return to this very row.
      const at = day === 0 && index < 0 ? null : [days[day].day ?? "undated", index, past];
      const note = () => signal.aborted || history.replaceState(history.state, "", amended({ at }));
      clearTimeout(resting);
      resting = setTimeout(note, REST);
      scroller.element.onclick = note;
    },
  });
  document.addEventListener("drawn", () => scroller.start(startOf(query.at, days, newestFirst), signal), {
    signal,
  });
  return [top, selection.bar, days.length > 1 && scrubber.element, scroller.element];
}

/** `at` is "2024-03-04,120,35": a position, with its day written out. An empty day gives the next one. */
function startOf(at, days, newestFirst) {
  if (!at) return { day: 0 };
  const [wanted, index, past] = at.split(",");
  const isReached = ({ day }) =>
    !day || (wanted !== "undated" && (newestFirst ? day <= wanted : day >= wanted));
  const found = days.findIndex(isReached);
  const day = found < 0 ? days.length - 1 : found;
  return {
    day,
    index: /^\d+$/.test(index) ? Math.min(Number(index), days[day].frames - 1) : -1,
    past: Number(past) || 0,
  };
}

function makeScrubber(days, onScrub) {
  const share = (index) => index / (days.length - 1);
  const bubble = make("span.bubble");
  const input = make("input", {
    type: "range",
    min: 0,
    max: days.length - 1,
    "aria-label": "Jump to a day",
    oninput: () => onScrub(input.valueAsNumber),
  });
  const labels = scaleOf(days).map(([index, words]) =>
    make("span", { style: { top: percent(share(index)) } }, words),
  );
  return {
    element: make("div.scrubber", input, make("div.scale", { "aria-hidden": true }, labels, bubble)),
    show(index) {
      input.value = index;
      input.ariaValueText = bubble.textContent = days[index].day ? shortDate(days[index].day) : "No date";
      setStyle(bubble, { top: percent(share(index)) });
    },
  };
}

/** Years, months or days, whichever the log has a few of, as [index, words]. */
function scaleOf(days) {
  const startsOf = (length) =>
    [...days.keys()].filter(
      (index) => days[index].day && !days[index - 1]?.day.startsWith(days[index].day.slice(0, length)),
    );
  const scales = [
    [4, (day) => day.slice(0, 4)],
    [7, monthAndYear],
    [10, dayAndMonth],
  ];
  const [length, write] = scales.find(([each]) => startsOf(each).length > 2) ?? scales.at(-1);
  const spaced = [];
  for (const index of startsOf(length)) {
    if (!spaced.length || (index - spaced.at(-1)) / days.length >= CLOSEST_LABELS) spaced.push(index);
  }
  return spaced.map((index) => [index, write(days[index].day)]);
}
