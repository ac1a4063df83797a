// The four ways of looking at time.

import { make } from "../dom.js";
import { row, tabs } from "../parts/controls.js";

const VIEWS = [
  ["Timeline", "#/timeline"],
  ["Calendar", "#/calendar"],
  ["Unusual", "#/unusual"],
  ["On this day", "#/on-this-day"],
];

export function timeTabs(current, ...tools) {
  const choices = VIEWS.map(([name, target]) => [name, target, name === current]);
  return make("div.time-bar", tabs("Views of time", choices, "tabs"), tools.length > 0 && row(tools));
}

export function dayInput(day, onChosen) {
  // A year is typed a digit at a time, and "0002" is not the one that is meant.
  const onchange = ({ target }) => target.value >= "1800" && onChosen(target.value);
  return make("input", {
    type: "date",
    value: day,
    max: "9998-12-31",
    "aria-label": "Day",
    "data-focus": "day",
    onchange,
  });
}
