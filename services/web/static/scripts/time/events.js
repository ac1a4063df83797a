// A day's events, in short.

import { address } from "../addresses.js";
import { get, thumbnailOf } from "../api.js";
import { wholeDays } from "../clock.js";
import { make } from "../dom.js";
import { card } from "../parts/pictures.js";
import { fromTo, joined, lengthOf } from "../words.js";

export const eventsOf = async (day, signal) => (await get("/events", wholeDays(day), signal)).events;

/** Cards for the day's longest events, in order of time. */
export async function dayEvents(day, most, signal) {
  const events = await eventsOf(day, signal);
  const longest = new Set(events.toSorted((one, other) => other.frames - one.frames).slice(0, most));
  const draw = (event) =>
    card(
      address(`/days/${day}`, { event: event.id }),
      thumbnailOf(event.key_frame),
      fromTo(event),
      joined(lengthOf(event), event.town),
    );
  return make("ol.cards.shelf", events.filter((event) => longest.has(event)).map(draw));
}
