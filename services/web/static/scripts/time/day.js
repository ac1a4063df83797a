// A day as its events.

import { address, frameAddress } from "../addresses.js";
import { get, imageOf } from "../api.js";
import { addDays, dayOf, isDay, toNumber, wholeDays, wholeSpan } from "../clock.js";
import { make } from "../dom.js";
import { emptyState, link, pageHeading, section, step } from "../parts/controls.js";
import { later } from "../parts/feedback.js";
import { lazyImage, tile } from "../parts/pictures.js";
import { count, fromTo, joined, lengthOf, longDate, timeOfDay } from "../words.js";
import { eventsOf } from "./events.js";
import { momentCards } from "./moments.js";
import { timeTabs } from "./tabs.js";

const SAMPLES = 8;
const MOMENTS = 5;
const MOST_FRAMES = 10_000;

const inOrder = (span) => address("/timeline", { ...span, order: "oldest" });

async function neighbour(query, signal) {
  const [frame] = (await get("/frames", { ...query, limit: 1 }, signal)).frames;
  return frame && address(`/days/${dayOf(frame.taken_at)}`);
}

export async function dayView({ id: day, query, signal }) {
  if (!isDay(day)) throw new Error(`${day} is not a day.`);
  const [{ frames }, earlier, following] = await Promise.all([
    get("/frames", { ...wholeDays(day), limit: MOST_FRAMES }, signal),
    neighbour({ before: day, newest_first: true }, signal),
    neighbour({ after: addDays(day, 1) }, signal),
  ]);
  const span = frames.length > 0 && { start: frames[0].taken_at, end: frames.at(-1).taken_at };
  const heading = pageHeading(
    longDate(day),
    span && frames.length < MOST_FRAMES && joined(fromTo(span), count(frames.length, "frame")),
    span && link("All frames", inOrder(wholeDays(day)), { symbol: "photo" }),
    step("Earlier day", "left", earlier),
    step("Later day", "right", following),
  );
  if (!span)
    return [
      timeTabs(null),
      heading,
      emptyState("clock", "No frames on this day", "Step to the nearest day that has some."),
    ];

  const story = later("Splitting the day into events…", async () => {
    const [events, unusual] = await Promise.all([
      eventsOf(day, signal),
      get("/moments", { ...wholeDays(day), limit: MOMENTS }, signal),
    ]);
    const items = events.map((event) => eventItem(event, frames));
    const wanted = items[events.findIndex(({ id }) => String(id) === query.event)];
    if (wanted) requestAnimationFrame(() => scrollY || wanted.scrollIntoView({ block: "center" }));
    return [
      unusual.frames.length > 0 && section("Unusual moments", null, momentCards(unusual.frames)),
      section(count(events.length, "event"), null, make("ol.events", items)),
    ];
  });
  return [timeTabs(null), heading, story];
}

/** Frames spread evenly over the event, to show how it went. */
function samplesOf(event, frames) {
  const [start, end] = [toNumber(event.start), toNumber(event.end)];
  const isWithin = (time) => start <= time && time <= end;
  const others = frames.filter(
    ({ id, blank, taken_at: time }) => !blank && id !== event.key_frame && isWithin(toNumber(time)),
  );
  const length = Math.min(SAMPLES, others.length);
  return Array.from({ length }, (_, index) => others[Math.floor(((index + 0.5) * others.length) / length)]);
}

function eventItem(event, frames) {
  const key = { href: frameAddress(event.key_frame), "aria-label": `Key frame of ${fromTo(event)}` };
  return make(
    "li",
    make(
      "header",
      make("h3", fromTo(event)),
      make("p.muted", joined(lengthOf(event), event.town)),
      make("a", { href: inOrder(wholeSpan(event)) }, count(event.frames, "frame")),
    ),
    make(
      "div.mosaic",
      make("a.tile.key", key, lazyImage(imageOf(event.key_frame, 640))),
      samplesOf(event, frames).map((frame) => tile(frame, timeOfDay(frame.taken_at))),
    ),
  );
}
