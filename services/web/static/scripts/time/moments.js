// The unusual moments of a day or a week.

import { address, amended, frameAddress, go } from "../addresses.js";
import { get, thumbnailOf } from "../api.js";
import { addDays, dayOf, isDay, today, weekdayOf, wholeDays } from "../clock.js";
import { make } from "../dom.js";
import { emptyState, pageHeading, step, tabs } from "../parts/controls.js";
import { card } from "../parts/pictures.js";
import { date, longDate, shortDate, timeOfDay } from "../words.js";
import { dayInput, timeTabs } from "./tabs.js";

const MOST = 30;

export function momentCards(frames, { selector = "ol.cards.shelf", withDate = false } = {}) {
  const draw = ({ id, taken_at: time }) =>
    card(frameAddress(id), thumbnailOf(id), timeOfDay(time), withDate && date(time));
  return make(selector, frames.map(draw));
}

export async function momentsView({ query, status, signal }) {
  const day = isDay(query.day) ? query.day : dayOf(status.last ?? today());
  const isWeek = query.span === "week";
  const [first, length] = isWeek ? [addDays(day, -weekdayOf(day)), 7] : [day, 1];
  const { frames } = await get("/moments", { ...wholeDays(first, length), limit: MOST }, signal);
  const unit = isWeek ? "week" : "day";
  const heading = pageHeading(
    isWeek
      ? `${shortDate(first)} – ${shortDate(addDays(first, 6))}`
      : make("a", { href: address(`/days/${day}`) }, longDate(day)),
    "What was least like anything that you had seen before, most unusual first",
    tabs("Span", [
      ["Day", amended({ span: null }), !isWeek],
      ["Week", amended({ span: "week" }), isWeek],
    ]),
    step(`Earlier ${unit}`, "left", amended({ day: addDays(day, -length) })),
    dayInput(day, (chosen) => go(amended({ day: chosen }), { replace: true })),
    step(`Later ${unit}`, "right", amended({ day: addDays(day, length) })),
  );
  const nothing = emptyState(
    "spark",
    "Nothing out of the ordinary",
    `No frame of this ${unit} shows much that was new.`,
  );
  return [
    timeTabs("Unusual"),
    heading,
    frames.length ? momentCards(frames, { selector: "ol.cards", withDate: isWeek }) : nothing,
  ];
}
