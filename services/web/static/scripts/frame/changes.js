// What is unusual in a frame, beside how its view usually looks.

import { address, frameAddress } from "../addresses.js";
import { get } from "../api.js";
import { make } from "../dom.js";
import { link } from "../parts/controls.js";
import { later } from "../parts/feedback.js";
import { closeUp, figure, imageOfFrame, outline, picture } from "../parts/pictures.js";
import { count, moment } from "../words.js";

// Someone who is stepping through frames has moved on by then, and the server is spared the work.
const PAUSE = 200;

/** Also draws the changes on `large`, the picture of the frame. */
export function changesPanel(frame, image, large, signal) {
  return later("Comparing it with the other times…", async () => {
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    const { changes, usual, note } = await get(`/frames/${frame.id}/changes`, {}, signal);
    const typical = usual.length > 0 && (await get(`/frames/${usual[0]}`, {}, signal));
    const outlines = changes.map(({ box }, index) => outline(box, index + 1));
    large.append(...outlines);
    const onchange = ({ target }) => outlines.forEach((box) => (box.hidden = !target.checked));
    const plainly = typical
      ? "Nothing. This view looks as it usually does."
      : "This view has not been seen at other times.";
    return [
      make(
        "p.muted",
        changes.length
          ? `${count(changes.length, "thing is", "things are")} not usually here.`
          : (note ?? plainly),
      ),
      changes.length > 0 && [
        make(
          "ol.changes",
          changes.map(({ box }, index) => change(frame, image, box, index + 1)),
        ),
        make("label.check", make("input", { type: "checkbox", checked: true, onchange }), "Show the boxes"),
      ],
      typical && usualLook(typical),
    ];
  });
}

function change(frame, image, region, number) {
  const elsewhere = link("When else was it seen?", address("/search", { frame: frame.id, region }), {
    symbol: "search",
  });
  return make("li", closeUp(image, region, `Change ${number}`), make("b", String(number)), elsewhere);
}

function usualLook(frame) {
  const shown = picture(imageOfFrame(frame, 720), "How this view usually looks");
  return figure(
    make("a", { href: frameAddress(frame.id) }, shown),
    make("strong", "Usually"),
    ` · ${moment(frame.taken_at)}`,
  );
}
