// The list of views, and the frame around them.

import { go } from "./addresses.js";
import { fill, make, onKeys } from "./dom.js";
import { frameView } from "./frame/view.js";
import { labelView, labelsView } from "./groups/labels.js";
import { peopleView, personView } from "./groups/people.js";
import { placeView, placesView } from "./groups/places.js";
import { libraryView } from "./library/view.js";
import { icon } from "./parts/icons.js";
import { themeButton } from "./parts/theme.js";
import { startRouter } from "./router.js";
import { acceptPhotosAnywhere } from "./search/photos.js";
import { searchView } from "./search/view.js";
import { whyView } from "./search/why.js";
import { calendarView } from "./time/calendar.js";
import { dayView } from "./time/day.js";
import { momentsView } from "./time/moments.js";
import { onThisDayView } from "./time/on-this-day.js";
import { timelineView } from "./time/timeline.js";

const SECTIONS = [
  { name: "Search", target: "#/search", symbol: "search" },
  { name: "Time", target: "#/timeline", symbol: "clock" },
  { name: "People", target: "#/people", symbol: "person" },
  { name: "Places", target: "#/places", symbol: "place" },
  { name: "Labels", target: "#/labels", symbol: "label" },
  { name: "Library", target: "#/library", symbol: "library" },
];

// Titles are fixed words, since a browser's history keeps them long after a name is forgotten.
const ROUTES = [
  { pattern: /^\/search$/, view: searchView, section: "Search", title: "Search" },
  { pattern: /^\/why$/, view: whyView, section: "Search", title: "Why it matched" },
  { pattern: /^\/frames\/(\d+)$/, view: frameView, section: "Time", title: "Frame" },
  { pattern: /^\/timeline$/, view: timelineView, section: "Time", title: "Timeline", scrollsItself: true },
  { pattern: /^\/calendar$/, view: calendarView, section: "Time", title: "Calendar" },
  { pattern: /^\/days\/(\d{4}-\d\d-\d\d)$/, view: dayView, section: "Time", title: "Day" },
  { pattern: /^\/unusual$/, view: momentsView, section: "Time", title: "Unusual moments" },
  { pattern: /^\/on-this-day$/, view: onThisDayView, section: "Time", title: "On this day" },
  { pattern: /^\/people$/, view: peopleView, section: "People", title: "People" },
  { pattern: /^\/people\/(\d+)$/, view: personView, section: "People", title: "Person" },
  { pattern: /^\/places$/, view: placesView, section: "Places", title: "Places" },
  { pattern: /^\/places\/(\d+)$/, view: placeView, section: "Places", title: "Place" },
  { pattern: /^\/labels$/, view: labelsView, section: "Labels", title: "Labels" },
  { pattern: /^\/labels\/(\d+)$/, view: labelView, section: "Labels", title: "Label" },
  { pattern: /^\/library$/, view: libraryView, section: "Library", title: "Library", worksEmpty: true },
];

const links = SECTIONS.map(({ name, target, symbol }) => make("a", { href: target }, icon(symbol), name));
fill(document.querySelector("nav"), links);
document.querySelector(".sidebar").append(themeButton());
document.querySelector(".skip").addEventListener("click", () => document.querySelector("main").focus());

function startTyping() {
  const field = document.querySelector("input[type=search]");
  if (field) field.focus();
  else go("#/search");
}

onKeys({ "/": startTyping });
acceptPhotosAnywhere();
startRouter(ROUTES, (route) => {
  for (const each of links) each.ariaCurrent = each.textContent === route?.section ? "page" : null;
});
