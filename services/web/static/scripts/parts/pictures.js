// Pictures, the boxes on them, and close-ups of those boxes.

import { frameAddress } from "../addresses.js";
import { imageOf, thumbnailOf } from "../api.js";
import { clamp, make, percent, setStyle } from "../dom.js";
import { moment } from "../words.js";

const CLOSE_UP_MARGIN = 1.2;
// Any closer, and there is nothing to recognise.
const CLOSEST = 0.16;
const ROOM_FOR_A_TAG = 0.07;

/** What `picture` and `closeUp` draw: a `source`, its `ratio` of width to height, and maybe a quick `preview`. */
export function imageOfFrame(frame, side = null) {
  const ratio = frame.width / frame.height;
  if (!side) return { source: thumbnailOf(frame.id), ratio };
  return { source: imageOf(frame.id, side), preview: thumbnailOf(frame.id), ratio };
}

export function lazyImage(source, alt = "") {
  const onerror = ({ target }) => target.classList.add("broken");
  return make("img", { loading: "lazy", src: source, alt, draggable: "false", onerror });
}

export function picture({ source, preview, ratio }, alt, ...overlays) {
  const layers = [preview && lazyImage(preview), lazyImage(source, alt)];
  return make("div.picture", { style: { "--ratio": ratio } }, layers, overlays);
}

export function placeBox(element, [left, top, right, bottom]) {
  const [width, height] = [percent(right - left), percent(bottom - top)];
  setStyle(element, { left: percent(left), top: percent(top), width, height });
  return element;
}

/** The tag sits above the box, so as not to hide a small one, unless the picture ends there. */
export function outline(box, tag) {
  return placeBox(
    make("span.outline", tag && make(box[1] > ROOM_FOR_A_TAG ? "b.above" : "b", String(tag))),
    box,
  );
}

export const areaOf = ([left, top, right, bottom]) => (right - left) * (bottom - top);

/** A square cut from the image around the box. */
export function closeUp({ source, ratio }, [left, top, right, bottom], alt = "") {
  // Lengths are in heights of the image.
  const side = clamp(
    CLOSE_UP_MARGIN * Math.max((right - left) * ratio, bottom - top),
    CLOSEST,
    Math.min(ratio, 1),
  );
  const across = clamp(((left + right) * ratio - side) / 2, 0, ratio - side);
  const down = clamp((top + bottom - side) / 2, 0, 1 - side);
  const whole = [-across, -down, ratio - across, 1 - down].map((length) => length / side);
  return make("span.close-up", placeBox(lazyImage(source, alt), whole));
}

/** A thumbnail that opens its frame. */
export function tile(frame, caption = null, attributes = {}) {
  const link = { href: frameAddress(frame.id), "aria-label": moment(frame.taken_at), ...attributes };
  return make("a.tile", link, lazyImage(thumbnailOf(frame.id)), caption && make("span.caption", caption));
}

/** A picture with a title and a line or two below, all one link. */
export function card(href, source, title, ...lines) {
  const words = make(
    "span.words",
    make("strong", title),
    lines.map((line) => line && make("span.muted", line)),
  );
  return make("li", make("a.card", { href }, make("span.cover", source && lazyImage(source)), words));
}

export const figure = (content, ...caption) => make("figure", content, make("figcaption", caption));
