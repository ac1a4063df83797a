// The question and one hit side by side, with the regions that earned the score.

import { address, amended, boxIn, frameAddress, go } from "../addresses.js";
import { make, onKeys, percent, setStyle } from "../dom.js";
import { emptyState, link, pageHeading, section, step } from "../parts/controls.js";
import { later, remark } from "../parts/feedback.js";
import { closeUp, figure, imageOfFrame, outline, picture } from "../parts/pictures.js";
import { date, joined } from "../words.js";
import { answer, imageAsked, isAsking, isPhotoLost } from "./question.js";
import { whenAndHowLong } from "./results.js";

const MOST_PAIRS = 6;
const SHADE_SIDE = 96;
const HUES = [45, 190, 330, 110, 265, 20];
const EVIDENCE = {
  view: "The view as a whole is alike.",
  object: "One thing in it earned the score.",
  print: "The same print lines up in both.",
  person: "A face earned the score.",
  description: "It fits your description.",
  words: "Words in the picture earned the score.",
};

export function whyView(context) {
  const { query, signal } = context;
  const back = link("All results", address("/search", { ...query, hit: null }), { symbol: "back" });
  const heading = pageHeading("Why it matched", null, back);
  const gone = (words) => emptyState("search", "There is nothing to compare", words);
  if (!isAsking(query) || isPhotoLost(query))
    return [heading, gone("The question is no longer here. Search again.")];
  const comparison = later("Finding the regions that earned the score…", async () => {
    const [{ hits }, asked] = await Promise.all([answer(query, context, true), imageAsked(query, signal)]);
    const index = hits.findIndex(({ id }) => id === Number(query.hit));
    if (index < 0) return gone("That frame is no longer among the results.");
    const [previous, next] = [hits[index - 1], hits[index + 1]].map((hit) => hit && amended({ hit: hit.id }));
    const stepTo = (target) => () => target && go(target, { replace: true });
    onKeys({ ArrowLeft: stepTo(previous), ArrowRight: stepTo(next) }, signal);
    back.after(
      step("Previous hit", "left", previous, { inPlace: true }),
      make("span.muted", `${index + 1} of ${hits.length}`),
      step("Next hit", "right", next, { inPlace: true }),
    );
    return compare(hits[index], asked, query);
  });
  return [heading, comparison];
}

function compare(hit, asked, query) {
  const found = imageOfFrame(hit, 1280);
  const matches = (hit.matches ?? []).toSorted((one, other) => other.strength - one.strength);
  const pairs = apart(matches).map((match, index) => pair(match, index, matches[0].strength, asked, found));
  const region = boxIn(query.region);
  const question = asked
    ? picture(
        asked,
        "Your photo",
        spotlight(matches, "query"),
        region && outline(region),
        pairs.map(({ inQuery }) => inQuery),
      )
    : make(
        "p.asked-in-words",
        query.text ? make("q", query.text) : query.more ? "Your examples" : "Your photo",
      );
  const marks = pairs.length
    ? [spotlight(matches, "hit"), pairs.map(({ inHit }) => inHit)]
    : hit.box && outline(hit.box);
  const when = joined(hit.taken_at && date(hit.taken_at), whenAndHowLong(hit));
  return [
    make(
      "p.judgement",
      make(
        hit.confident ? "strong.badge.good" : "strong.badge",
        hit.confident ? "Confident match" : "Look-alike",
      ),
      `${EVIDENCE[hit.evidence] ?? ""} It scores ${hit.score.toFixed(2)}; from 0.50 a match is confident.`,
    ),
    remark(hit.snippet && ["It reads: ", make("q", hit.snippet)]),
    make(
      "div.side-by-side",
      figure(question, "What you asked"),
      figure(
        picture(found, "The frame that matched", marks),
        make("a", { href: frameAddress(hit.id, hit.box) }, when),
      ),
    ),
    asked &&
      pairs.length > 0 &&
      section(
        "Matching regions",
        "What is lit earned the score. These parts earned the most.",
        make(
          "ol.pairs",
          pairs.map(({ item }) => item),
        ),
      ),
  ];
}

/** The strongest matches that do not touch, so that each has room for its number. */
function apart(matches) {
  const touch = (one, other) =>
    one[0] <= other[2] && other[0] <= one[2] && one[1] <= other[3] && other[1] <= one[3];
  const chosen = [];
  for (const match of matches) {
    if (
      chosen.length < MOST_PAIRS &&
      !chosen.some(({ hit, query }) => touch(hit, match.hit) || touch(query, match.query))
    )
      chosen.push(match);
  }
  return chosen;
}

/** Dims the picture, except where it matched: the stronger the match, the brighter. */
function spotlight(matches, side) {
  if (!matches.length) return null;
  const canvas = make("canvas.spotlight", { width: SHADE_SIDE, height: SHADE_SIDE, "aria-hidden": true });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "rgb(8 9 20 / 60%)";
  pen.fillRect(0, 0, SHADE_SIDE, SHADE_SIDE);
  pen.globalCompositeOperation = "destination-out";
  for (const match of matches) {
    const [left, top, right, bottom] = match[side].map((each) => each * SHADE_SIDE);
    pen.fillStyle = `rgb(0 0 0 / ${0.3 + (0.7 * match.strength) / (matches[0].strength || 1)})`;
    pen.fillRect(left, top, right - left, bottom - top);
  }
  return canvas;
}

function pair(match, index, strongest, asked, found) {
  const [inQuery, inHit] = [match.query, match.hit].map((box) => outline(box, index + 1));
  const share = strongest > 0 ? match.strength / strongest : 0;
  const item = make(
    "li",
    asked && closeUp(asked, match.query, `Region ${index + 1} of your photo`),
    closeUp(found, match.hit, `Region ${index + 1} of the frame`),
    make("b", String(index + 1)),
    make("span.strength", {
      role: "img",
      "aria-label": `Strength ${Math.round(100 * share)}%`,
      style: { "--share": percent(share) },
    }),
  );
  const parts = [inQuery, inHit, item];
  for (const part of parts) {
    setStyle(part, { "--mark": `hsl(${HUES[index]} 100% 66%)` });
    for (const [name, isLit] of [
      ["pointerenter", true],
      ["pointerleave", false],
    ]) {
      part.addEventListener(name, () => parts.forEach((each) => each.classList.toggle("lit", isLit)));
    }
  }
  return { inQuery, inHit, item };
}
