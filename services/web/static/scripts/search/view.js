// The search page: the question on one side, the answer on the other.

import { amended, boxIn, go, numbersIn } from "../addresses.js";
import { get, thumbnailOf } from "../api.js";
import { make } from "../dom.js";
import { button, chip, chooseFiles, emptyState, field, link, menu, row, submit } from "../parts/controls.js";
import { later, remark } from "../parts/feedback.js";
import { filterButton, filterChips } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { lazyImage, picture } from "../parts/pictures.js";
import { regionPicker } from "../parts/region-picker.js";
import { count } from "../words.js";
import { takePhoto } from "./camera.js";
import { searchWithPhoto } from "./photos.js";
import { answer, dropAnswers, imageAsked, isAsking, isPhotoLost } from "./question.js";
import { results } from "./results.js";
import { suggestions } from "./suggestions.js";

const MODES = [
  ["", "Anything"],
  ["object", "An object"],
  ["place", "The place"],
  ["page", "A page"],
  ["person", "A person"],
];

const choosePhoto = (options) =>
  button("Choose a photo", () => chooseFiles({ accept: "image/*" }, searchWithPhoto), {
    symbol: "photo",
    ...options,
  });

const useCamera = (options) =>
  button("Use the camera", () => takePhoto(searchWithPhoto), { symbol: "camera", ...options });

export async function searchView(context) {
  const { query, status, signal } = context;
  if (!isAsking(query)) return start(context);
  const bar = make("div.search-top", searchBar(query, true), filterButton(query));
  const top = [make("h1.unseen", "Search"), bar, row(allChips(query))];
  if (isPhotoLost(query)) {
    const words = "A photo that you search with is not stored, so it is gone when the page is reloaded.";
    return [top, emptyState("photo", "Show that photo again", words, choosePhoto({ style: "primary" }))];
  }
  const found = later(`Searching ${count(status.frames, "frame")}…`, async () => {
    const reply = await answer(query, context);
    const isBlind = query.text && !reply.hits.length && (await knowsNoWords(signal));
    return isBlind ? wordsAreOff() : results(reply, context);
  });
  const asked = (query.photo || query.frame) && questionPanel(query, await imageAsked(query, signal));
  return [top, make(asked ? "div.search.with-picture" : "div.search", asked, found)];
}

async function knowsNoWords(signal) {
  const { text, ocr } = await get("/enrich", {}, signal);
  return !text.done && !ocr.done;
}

function wordsAreOff() {
  const words = "memex has not described your frames or read the text in them. Start either in the library.";
  const open = link("Open the library", "#/library", { style: "primary" });
  return make("div", { role: "status" }, emptyState("search", "Words cannot find anything yet", words, open));
}

function start(context) {
  const { query } = context;
  const hero = make(
    "div.hero",
    make("h1", "When did you last see it?"),
    make("p.muted", "Show a thing, a place, a page or a face, and find the other times that you saw it."),
    searchBar(query, false),
    row(choosePhoto({ style: "primary" }), useCamera(), filterButton(query), filterChips(query)),
    make(
      "p.muted.small.for-mouse",
      "You can also drop or paste a photo anywhere. It is searched for, and not kept.",
    ),
  );
  return [hero, suggestions(context)];
}

function searchBar(query, withPhotoButtons) {
  const input = make("input", {
    type: "search",
    value: query.text,
    "aria-label": "Describe it",
    placeholder: query.photo || query.frame ? "Add words" : "Describe it, or type words it showed",
    autocomplete: "off",
    autofocus: !withPhotoButtons && matchMedia("(pointer: fine)").matches,
    "data-focus": "text",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    dropAnswers();
    go(
      amended({
        text: input.value.trim(),
        limit: null,
        ...(isPhotoLost(query) && { photo: null, region: null }),
      }),
    );
  };
  const quiet = { bare: true, style: "quiet" };
  const photoButtons = withPhotoButtons && [choosePhoto(quiet), useCamera(quiet)];
  const send = submit("Search", { symbol: "search", bare: true });
  return make("form.search-bar", { role: "search", onsubmit }, input, photoButtons, send);
}

function allChips(query) {
  const examples = (name, words) =>
    numbersIn(query[name]).map((id, _, all) =>
      chip(words, amended({ [name]: all.filter((other) => other !== id) }), lazyImage(thumbnailOf(id))),
    );
  return [filterChips(query), examples("more", "More like this"), examples("fewer", "Fewer like this")];
}

function questionPanel(query, image) {
  const region = boxIn(query.region);
  const picker = regionPicker(region, (box) => go(amended({ region: box })));
  const remove = link("Remove the photo", amended({ photo: null, frame: null, region: null, mode: null }), {
    symbol: "close",
    bare: true,
    style: "over",
  });
  const hint = region
    ? link("Use the whole photo", amended({ region: null }), { symbol: "region" })
    : make("p.muted.small.hint", icon("region"), "Drag a box to ask about one thing.");
  const onchange = ({ target }) => go(amended({ mode: target.value }));
  return make(
    "section.question",
    { "aria-label": "Your photo" },
    image
      ? [picture(image, "The photo that you are asking about", picker, remove), hint]
      : remark("This browser cannot draw that file, so you cannot mark a part of it."),
    field("Look for", menu({ onchange, "data-focus": "mode" }, MODES, query.mode)),
  );
}
