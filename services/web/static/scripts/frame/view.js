// One frame: large, among the minutes around it, with what changed in it.

import { address, boxIn, followInPlace, frameAddress, go, refresh } from "../addresses.js";
import { get, imageOf, send } from "../api.js";
import { dayOf } from "../clock.js";
import { make, onKeys } from "../dom.js";
import { askToForget, askToLabel } from "../parts/actions.js";
import { button, link, pageHeading, row, section, step } from "../parts/controls.js";
import { later } from "../parts/feedback.js";
import { imageOfFrame, picture, placeBox, tile } from "../parts/pictures.js";
import { regionPicker } from "../parts/region-picker.js";
import { ago, fileName, joined, longDate, timeOfDay } from "../words.js";
import { changesPanel } from "./changes.js";

const AROUND = 12;
const SWIPE = 50;

export async function frameView({ id, query, signal }) {
  const { frames } = await get(`/frames/${id}/around`, { count: AROUND }, signal);
  const index = frames.findIndex((frame) => frame.id === Number(id));
  const frame = frames[index];
  const [earlier, following] = [frames[index - 1], frames[index + 1]].map(
    (other) => other && frameAddress(other.id),
  );
  const stepTo = (target) => target && go(target, { replace: true });
  onKeys({ ArrowLeft: () => stepTo(earlier), ArrowRight: () => stepTo(following) }, signal);

  const image = imageOfFrame(frame, 1600);
  const matched = boxIn(query.box);
  const large = picture(
    image,
    `The frame ${fileName(frame.path)}`,
    regionPicker(null, (region) => go(address("/search", { frame: id, region })), { byTouch: false }),
    matched && placeBox(make("span.outline.matched", make("b", "Match")), matched),
  );
  const steps = [
    step("Earlier frame", "left", earlier, { inPlace: true, style: "over" }),
    step("Later frame", "right", following, { inPlace: true, style: "over" }),
  ];
  const stage = make("div.viewer", large, steps);
  onSwipe(stage, (way) => stepTo(way > 0 ? earlier : following));

  const time = frame.taken_at;
  const forget = () =>
    askToForget({ ids: [frame.id] }, "this frame", () => stepTo(following ?? earlier ?? "#/timeline"));
  return [
    pageHeading(
      time
        ? make("a", { href: address(`/days/${dayOf(time)}`), title: "Open this day" }, longDate(time))
        : "No date",
      time ? joined(timeOfDay(time), ago(time)) : fileName(frame.path),
      link("Search from it", address("/search", { frame: id }), { symbol: "search", style: "primary" }),
      button("Label", () => askToLabel([frame.id], refresh), { symbol: "label" }),
      button("Forget", forget, { symbol: "forget" }),
    ),
    make(
      "div.frame",
      make(
        "div",
        stage,
        filmStrip(frames, frame, signal),
        make("p.muted.small.for-mouse", "Drag a box to search for one thing. ← and → step through time."),
      ),
      make(
        "div",
        section("What changed", null, changesPanel(frame, image, large, signal)),
        labels(frame, signal),
        details(frame, signal),
      ),
    ),
  ];
}

function onSwipe(element, action) {
  let start;
  element.addEventListener(
    "pointerdown",
    (event) => (start = event.pointerType === "touch" ? event.clientX : NaN),
  );
  element.addEventListener(
    "pointerup",
    ({ clientX }) => Math.abs(clientX - start) > SWIPE && action(clientX - start),
  );
}

function filmStrip(frames, current, signal) {
  const tiles = frames.map((frame) =>
    tile(frame, frame.taken_at && timeOfDay(frame.taken_at), {
      "aria-current": frame === current ? "true" : null,
      // The arrow keys reach the others, so the strip is one stop for Tab.
      tabindex: frame === current ? null : -1,
      onclick: followInPlace,
    }),
  );
  const strip = make("nav.film-strip", { "aria-label": "The minutes around it" }, tiles);
  const centre = () => {
    const { offsetLeft, offsetWidth } = tiles[frames.indexOf(current)];
    strip.scrollLeft = offsetLeft + (offsetWidth - strip.clientWidth) / 2;
  };
  document.addEventListener("drawn", centre, { signal });
  return strip;
}

function labels(frame, signal) {
  const remove = (label) => async () => {
    await send("DELETE", `/labels/${label.id}/frames/${frame.id}`);
    refresh();
  };
  const draw = (label) =>
    make(
      "span.chip",
      make("a", { href: address(`/labels/${label.id}`) }, label.name),
      !label.example && make("span.small", "(inferred)"),
      button(`Remove the label ${label.name}`, remove(label), {
        symbol: "close",
        bare: true,
        style: "quiet",
      }),
    );
  return later("Reading its labels…", async () => {
    const found = (await get(`/frames/${frame.id}/labels`, {}, signal)).labels;
    return found.length > 0 && section("Labels", null, row(found.map(draw)));
  });
}

function details(frame, signal) {
  const original = link("Open the original", imageOf(frame.id), { symbol: "download", target: "_blank" });
  const list = later("Reading its details…", async () =>
    factList(frame, await get(`/frames/${frame.id}/text`, {}, signal)),
  );
  return section("Details", null, list, row(original));
}

function factList(frame, { text, town }) {
  const facts = [
    ["File", fileName(frame.path)],
    ["Folder", frame.path.slice(0, -fileName(frame.path).length)],
    ["In the video", frame.position !== null && clockOf(frame.position)],
    ["Size", `${frame.width} × ${frame.height}`],
    [
      "Time from",
      frame.time_source && joined(frame.time_source, frame.utc_offset && `UTC${frame.utc_offset}`),
    ],
    ["Position", frame.latitude !== null && `${frame.latitude.toFixed(5)}, ${frame.longitude.toFixed(5)}`],
    ["Town", town],
    ["Note", frame.note],
    ["Text in it", text],
  ];
  return make(
    "dl.facts",
    facts.map(([name, value]) => value && [make("dt", name), make("dd", value)]),
  );
}

const clockOf = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
