// Narrowing a view by time, label, person and place. The address holds the API's own filter fields.

import { amended, go } from "../addresses.js";
import { get } from "../api.js";
import { addDays, dayOf, isDay, toNumber } from "../clock.js";
import { make } from "../dom.js";
import { nameOf, shortDate, timeOfDay } from "../words.js";
import { button, chip, field, menu } from "./controls.js";
import { ask } from "./dialogs.js";

const HOURS = [
  ["5-12", "Mornings"],
  ["12-18", "Afternoons"],
  ["18-23", "Evenings"],
  ["23-5", "Nights"],
];
const WEEKDAYS = [
  ["mon-fri", "Monday to Friday"],
  ["sat,sun", "Weekends"],
];

const among = (choices) => (value) => new Map(choices).get(value) ?? value;
const member = (kind) => (value) => (/^\d+$/.test(value) ? nameOf(kind, { id: value }) : value);
const exactly = (time) => (Number.isNaN(toNumber(time)) ? time : `${shortDate(time)}, ${timeOfDay(time)}`);

const IN_WORDS = {
  after: (value) => `From ${isDay(value) ? shortDate(value) : exactly(value)}`,
  before: (value) => `Until ${isDay(value) ? shortDate(addDays(value, -1)) : exactly(value)}`,
  hours: among(HOURS),
  weekdays: among(WEEKDAYS),
  label: (value) => `Label: ${value}`,
  person: (value) => `With ${member("person")(value)}`,
  place: (value) => `At ${member("place")(value)}`,
};

export function filtersIn(query) {
  return Object.fromEntries(
    Object.keys(IN_WORDS)
      .filter((name) => query[name])
      .map((name) => [name, query[name]]),
  );
}

export const isFiltered = (query) => Object.keys(filtersIn(query)).length > 0;

export const filterButton = (query) =>
  button("Filter", () => askForFilters(query), { symbol: "filter", style: "filter" });

export function filterChips(query) {
  return Object.entries(filtersIn(query)).map(([name, value]) =>
    chip(IN_WORDS[name](value), amended({ [name]: null })),
  );
}

async function askForFilters(query) {
  const [{ labels }, { people }, { places }] = await Promise.all(
    ["/labels", "/people", "/places"].map((path) => get(path)),
  );
  const members = (kind, groups) =>
    groups.map((group) => [group.name ?? String(group.id), nameOf(kind, group)]);
  const choice = (words, name, choices) => {
    const isListed = !query[name] || new Map(choices).has(query[name]);
    const all = [["", "Any"], ...choices, ...(isListed ? [] : [[query[name], query[name]]])];
    return field(words, menu({ name, disabled: all.length === 1 }, all, query[name]));
  };
  // The API's `before` is exclusive, but people name the last day that they want.
  const from = dayOf(query.after ?? "");
  const until = isDay(query.before) ? addDays(query.before, -1) : dayOf(query.before ?? "");
  ask({
    title: "Filter",
    content: make(
      "div.fields",
      field("From", make("input", { type: "date", name: "from", value: from, max: "9998-12-31" })),
      field("Until", make("input", { type: "date", name: "until", value: until, max: "9998-12-31" })),
      choice("Time of day", "hours", HOURS),
      choice("Days of the week", "weekdays", WEEKDAYS),
      choice(
        "Label",
        "label",
        labels.map(({ name }) => [name, name]),
      ),
      choice(
        "Person",
        "person",
        members(
          "person",
          people.filter(({ hidden }) => !hidden),
        ),
      ),
      choice("Place", "place", members("place", places)),
    ),
    confirm: "Apply",
    onConfirm({ from: first, until: last, ...chosen }) {
      if (first && last && first > last) throw new Error("“From” is later than “Until”.");
      const after = first === from ? query.after : first;
      const before = last === until ? query.before : last && addDays(last, 1);
      go(amended({ ...chosen, after, before, at: null }));
    },
  });
}
