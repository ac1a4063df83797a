// The same date in other years.

import { address, amended, go } from "../addresses.js";
import { get } from "../api.js";
import { addDays, isDay, today, wholeDays } from "../clock.js";
import { make } from "../dom.js";
import { emptyState, link, pageHeading, section, step } from "../parts/controls.js";
import { later } from "../parts/feedback.js";
import { count, dayAndMonth, longDate } from "../words.js";
import { dayEvents } from "./events.js";
import { dayInput, timeTabs } from "./tabs.js";

const EVENTS = 5;
const MOST_YEARS = 100;

/** The days that have frames and share this one's date, latest first. */
export async function sameDayInOtherYears(day, { first, last }, signal) {
  if (!first) return [];
  const [earliest, latest] = [first, last].map((time) => Number(time.slice(0, 4)));
  const years = Array.from(
    { length: Math.min(latest - earliest + 1, MOST_YEARS) },
    (_, index) => latest - index,
  );
  // 29 February is no day in most years, and parses as 1 March.
  const others = years
    .map((year) => `${year}${day.slice(4)}`)
    .filter((other) => other !== day && isDay(other) && addDays(other, 0) === other);
  const found = await Promise.all(others.map((other) => get("/days", wholeDays(other), signal)));
  return others.filter((_, index) => found[index].days.length);
}

export async function onThisDayView({ query, status, signal }) {
  const day = isDay(query.day) ? query.day : today();
  const others = await sameDayInOtherYears(day, status, signal);
  const heading = pageHeading(
    `${dayAndMonth(day)} in other years`,
    null,
    step("Earlier day", "left", amended({ day: addDays(day, -1) })),
    dayInput(day, (chosen) => go(amended({ day: chosen }), { replace: true })),
    step("Later day", "right", amended({ day: addDays(day, 1) })),
  );
  const year = (other) => {
    const apart = Number(day.slice(0, 4)) - Number(other.slice(0, 4));
    return section(
      `${count(Math.abs(apart), "year")} ${apart > 0 ? "earlier" : "later"}`,
      make("a", { href: address(`/days/${other}`) }, longDate(other)),
      later("Reading that day…", () => dayEvents(other, EVENTS, signal)),
    );
  };
  const words = "No other year of your log has frames on this date.";
  const nothing = emptyState(
    "clock",
    "Nothing on this day yet",
    words,
    link("See which days have some", "#/calendar"),
  );
  return [timeTabs("On this day"), heading, others.length ? others.map(year) : nothing];
}
