// What the search page offers before anything is asked.

import { get } from "../api.js";
import { addDays, dayOf, today } from "../clock.js";
import { section } from "../parts/controls.js";
import { later } from "../parts/feedback.js";
import { dayEvents } from "../time/events.js";
import { momentCards } from "../time/moments.js";
import { sameDayInOtherYears } from "../time/on-this-day.js";
import { ago, longDate } from "../words.js";

const SHOWN = 5;

export function suggestions({ status, signal }) {
  if (!status.last) return null;
  const latest = dayOf(status.last);
  return later("Looking through your latest days…", async () => {
    const [anniversary] = await sameDayInOtherYears(today(), status, signal);
    const [{ frames }, lastDay, yearsAgo] = await Promise.all([
      get("/moments", { after: addDays(latest, -6), limit: SHOWN }, signal),
      dayEvents(latest, SHOWN, signal),
      anniversary && dayEvents(anniversary, SHOWN, signal),
    ]);
    return [
      frames.length > 0 &&
        section(
          "Out of the ordinary",
          "The most unusual moments of your latest week",
          momentCards(frames, { withDate: true }),
        ),
      anniversary && section("On this day", `${longDate(anniversary)}, ${ago(anniversary)}`, yearsAgo),
      section("Your latest day", longDate(latest), lastDay),
    ];
  });
}
