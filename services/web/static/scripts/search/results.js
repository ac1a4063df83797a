// The answer to a search: a verdict in words, where the hits fall in time, and the hits.

import { address, amended, frameAddress, go, numbersIn } from "../addresses.js";
import { clamp, make } from "../dom.js";
import { askToLabel } from "../parts/actions.js";
import { button, link, row, section, tabs } from "../parts/controls.js";
import { remark, withCode } from "../parts/feedback.js";
import { isFiltered } from "../parts/filters.js";
import { areaOf, closeUp, imageOfFrame, outline, picture } from "../parts/pictures.js";
import { timeStrip } from "../parts/time-strip.js";
import { ago, count, date, fileName, joined, lengthOf, moment, timeOfDay, times } from "../words.js";
import { FIRST_HITS, MOST_EXAMPLES } from "./question.js";
import { lastSeenIn, newestFirst, tiersOf } from "./tiers.js";

const MOST_HITS = 1000;
const SMALL_BOX = 0.2;
const WHOLE_BOX = 0.8;
// The server's note for an answer without a confident hit, which the verdict says better.
const UNSURE = "No confident match.";

export function results({ hits, note }, { query, status }) {
  const tiers = tiersOf(hits);
  const { sure, sameView, alike } = tiers;
  const limit = Number(query.limit ?? FIRST_HITS);
  const hasMore = hits.length >= limit && limit < MOST_HITS;
  const marks = hits.map((hit) => ({
    time: hit.taken_at,
    title: moment(hit.taken_at),
    href: frameAddress(hit.id, hit.box),
    faint: !sure.includes(hit),
  }));
  const summary = `${count(sure.length, "match", "matches")} and ${count(hits.length - sure.length, "other hit")} over time`;
  const cards = (list, selector) =>
    make(
      selector,
      // Most logs come from one camera, so the first hit's shape fits them all.
      { style: { "--shape": clamp(list[0].width / list[0].height, 1, 1.5) } },
      list.map((hit) => hitCard(hit, query, list === sure)),
    );
  const showMore = () => {
    // The longer list starts with the same hits, so the reader stays where they are.
    history.replaceState(history.state, "", amended({ limit: Math.min(3 * limit, MOST_HITS) }));
    go(location.hash);
  };
  return [
    make("header.heading", verdict(tiers, query, hasMore, note), sure.length > 1 && tools(sure, query)),
    remark(note && note !== UNSURE && withCode(note)),
    timeStrip(status, marks, summary),
    sure.length > 0 && cards(sure, "ol.hits.confident"),
    sameView.length > 0 &&
      section(
        "The same view",
        "Other times that you saw it, without that thing",
        cards(sameView, "ol.hits.lesser"),
      ),
    alike.length > 0 &&
      section("Look-alikes", "Similar, but probably not the same", cards(alike, "ol.hits.lesser.alike")),
    hasMore && button("Show more", showMore, { style: "more" }),
  ];
}

function verdict({ sure, sameView, alike }, query, hasMore, note) {
  const say = (title, words) =>
    make("div.verdict", { role: "status" }, make("h2", title), make("p.muted", words));
  if (!sure.length) {
    const rest = alike.length ? "The closest look-alikes are below." : "";
    if (isFiltered(query)) return say("Not seen within these filters", `Remove one to look further. ${rest}`);
    const isPictured = query.photo || query.frame;
    // Any other note says that the search itself fell short, and then "never" would claim too much.
    if (!isPictured || (note && note !== UNSURE)) return say("No confident match", rest);
    return query.frame
      ? say("Not seen at any other time", `No other visit is a confident match. ${rest}`)
      : say("Never seen before", `Nothing in your log is a confident match. ${rest}`);
  }
  const isCut = hasMore && !alike.length && !sameView.length;
  const often = query.frame ? otherTimes(sure.length) : times(sure.length);
  const last = lastSeenIn(newestFirst(sure)[0]);
  const seen = sameView.length ? "What stands out was seen" : "Seen";
  const which = isCut && query.order !== "newest" ? "Latest of these" : "Last seen";
  return say(
    `${seen} ${isCut ? "at least " : ""}${often}`,
    last && `${which} ${moment(last)} (${ago(last)})`,
  );
}

const otherTimes = (total) => (total === 1 ? "one other time" : count(total, "other time"));

function tools(sure, query) {
  const orders = [
    ["Best first", amended({ order: null }), query.order !== "newest"],
    ["Newest first", amended({ order: "newest" }), query.order === "newest"],
  ];
  const labelAll = () => askToLabel(sure.map(({ id }) => id));
  return row(tabs("Order", orders), button("Label these", labelAll, { symbol: "label" }));
}

export function whenAndHowLong(hit) {
  if (!hit.taken_at) return fileName(hit.path);
  const { visit } = hit;
  return joined(timeOfDay(visit?.start ?? hit.taken_at), visit?.start && `for ${lengthOf(visit)}`);
}

function hitCard(hit, query, isLarge) {
  const image = imageOfFrame(hit, isLarge ? 720 : null);
  const area = hit.box ? areaOf(hit.box) : 1;
  const loupe = isLarge && area < SMALL_BOX && closeUp(image, hit.box);
  // The close-up goes in the corner that the thing is not in.
  if (loupe) loupe.classList.add(hit.box[0] + hit.box[2] > 1 ? "on-left" : "on-right");
  const open = make(
    "a",
    { href: frameAddress(hit.id, hit.box) },
    make("span.stage", picture(image, "", area < WHOLE_BOX && outline(hit.box)), loupe),
    make(
      "span.words",
      make("strong", hit.taken_at ? date(hit.taken_at) : "No date"),
      make("span.muted", whenAndHowLong(hit)),
    ),
  );
  const why = link("Why?", address("/why", { ...query, hit: hit.id }), {
    style: "quiet",
    title: "Why it matched",
  });
  const votes = [
    vote(hit, query, "more", "fewer", "More like this"),
    vote(hit, query, "fewer", "more", "Fewer like this"),
  ];
  return make("li.hit", open, hit.snippet && make("q.snippet", hit.snippet), make("footer", why, votes));
}

function vote({ id }, query, name, opposite, words) {
  const without = (list) => numbersIn(query[list]).filter((other) => other !== id);
  const isCast = numbersIn(query[name]).includes(id);
  const cast = () => {
    const changes = {
      [name]: isCast ? without(name) : [...without(name), id],
      [opposite]: without(opposite),
    };
    if (Object.values(changes).flat().length > MOST_EXAMPLES) {
      throw new Error(`A search takes ${MOST_EXAMPLES} examples at most. Remove one first.`);
    }
    go(amended(changes));
  };
  return button(words, cast, { symbol: name, bare: true, style: "quiet", "aria-pressed": isCast });
}
