// Drawing a box on a picture, by pointer or by keyboard.

import { clamp, make } from "../dom.js";
import { placeBox } from "./pictures.js";

const SMALLEST = 0.02;
const KEY_STEP = 0.025;
const MIDDLE = [0.35, 0.35, 0.65, 0.65];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = "Arrow keys move the box, with Shift they resize it, and Enter searches for it.";

/** A layer to put on a picture. Without `byTouch`, a finger scrolls the page as usual. */
export function regionPicker(initial, onPicked, { byTouch = true } = {}) {
  const frame = make("span.region");
  const attributes = {
    tabindex: 0,
    role: "application",
    "aria-label": `Mark one thing. ${KEYS}`,
    "data-focus": "region",
  };
  const layer = make(
    byTouch ? "div.picker.by-touch" : "div.picker",
    attributes,
    frame,
    make("span.keys", KEYS),
  );
  let box;
  let anchor = null;

  function show(next) {
    box = next;
    frame.hidden = !box;
    if (box) placeBox(frame, box);
  }

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = layer.getBoundingClientRect();
    return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
  }

  const pick = () => onPicked(box.map((side) => Number(side.toFixed(3))));

  function stopDragging(isFinished) {
    if (!anchor) return;
    anchor = null;
    // A click, or a slip of the hand, is no box.
    if (isFinished && box !== initial && box[2] - box[0] >= SMALLEST && box[3] - box[1] >= SMALLEST) pick();
    else show(initial);
  }

  layer.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || (event.pointerType === "touch" && !byTouch)) return;
    show(initial);
    anchor = pointOf(event);
    layer.setPointerCapture(event.pointerId);
  });
  layer.addEventListener("pointermove", (event) => {
    if (!anchor) return;
    const [[x, y], [startX, startY]] = [pointOf(event), anchor];
    show([Math.min(x, startX), Math.min(y, startY), Math.max(x, startX), Math.max(y, startY)]);
  });
  layer.addEventListener("pointerup", () => stopDragging(true));
  layer.addEventListener("pointercancel", () => stopDragging(false));
  layer.addEventListener("focus", () => layer.matches(":focus-visible") && show(box ?? MIDDLE));
  layer.addEventListener("blur", () => show(initial));
  layer.addEventListener("keydown", (event) => {
    if (!box || event.altKey) return;
    if (event.key === "Enter") pick();
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    show(
      nudged(
        box,
        ARROWS[event.key].map((way) => way * KEY_STEP),
        event.shiftKey,
      ),
    );
  });
  show(initial);
  return layer;
}

function nudged([left, top, right, bottom], [across, down], isResizing) {
  if (isResizing) {
    return [left, top, clamp(right + across, left + SMALLEST, 1), clamp(bottom + down, top + SMALLEST, 1)];
  }
  const [x, y] = [clamp(across, -left, 1 - right), clamp(down, -top, 1 - bottom)];
  return [left + x, top + y, right + x, bottom + y];
}
