// The labels that the user has taught, and one label's frames.

import { address, frameAddress, go, refresh } from "../addresses.js";
import { ApiError, get, send, thumbnailOf } from "../api.js";
import { dayOf } from "../clock.js";
import { make } from "../dom.js";
import { button, emptyState, field, growingList, link, pageHeading, section } from "../parts/controls.js";
import { ask, nameInput } from "../parts/dialogs.js";
import { card, tile } from "../parts/pictures.js";
import { timeStrip } from "../parts/time-strip.js";
import { count, joined, longDate, moment } from "../words.js";

const LATEST = 120;
const EXAMPLES_TO_SEARCH_WITH = 5;

const summary = (label) => joined(count(label.frames, "frame"), count(label.examples, "example"));

export async function labelsView({ signal }) {
  const { labels } = await get("/labels", {}, signal);
  const how =
    "Label a frame, a few hits of a search, or a selection in the timeline. memex learns from your examples.";
  const teach = link("Pick frames in the timeline", "#/timeline", { symbol: "label", style: "primary" });
  if (!labels.length) return [pageHeading("Labels"), emptyState("label", "No labels yet", how, teach)];
  const draw = (label) =>
    card(address(`/labels/${label.id}`), label.cover && thumbnailOf(label.cover), label.name, summary(label));
  return [pageHeading("Labels", how), growingList("ul.cards", labels, draw)];
}

export async function labelView({ id, status, signal }) {
  const { labels } = await get("/labels", {}, signal);
  const label = labels.find((each) => each.id === Number(id));
  if (!label) throw new ApiError(`There is no label ${id}.`, 404);
  const filter = { label: label.name };
  const [{ frames }, { days }] = await Promise.all([
    get("/frames", { ...filter, newest_first: true, limit: LATEST }, signal),
    get("/days", filter, signal),
  ]);
  const examples = frames.slice(0, EXAMPLES_TO_SEARCH_WITH).map((frame) => frame.id);
  // The latest frames have exact times. Of older days only the date is at hand.
  const exact = new Set(frames.map(({ taken_at: time }) => time && dayOf(time)));
  const older = days.filter(({ day }) => !exact.has(day));
  const marks = [
    ...frames.map(({ id: frame, taken_at: time }) => ({
      time,
      title: moment(time),
      href: frameAddress(frame),
    })),
    ...older.map(({ day }) => ({
      time: day < status.first ? status.first : day,
      title: longDate(day),
      href: address("/timeline", { ...filter, at: day }),
    })),
  ];
  const seen = `Seen on ${count(days.length, "day")}`;
  return [
    pageHeading(
      label.name,
      summary(label),
      examples.length > 0 &&
        link("Find more to teach", address("/search", { more: examples }), {
          symbol: "search",
          style: "primary",
        }),
      link("All frames", address("/timeline", filter), { symbol: "photo" }),
      button("Rename or merge", () => askToRename(label, labels), { symbol: "edit" }),
      button("Delete", () => askToDelete(label), { symbol: "forget" }),
    ),
    days.length > 0 && section(seen, null, timeStrip(status, marks, seen)),
    frames.length > 0 &&
      section(
        "Latest frames",
        "Remove any that do not belong.",
        make(
          "ul.tiles",
          frames.map((frame) => member(label, frame)),
        ),
      ),
  ];
}

function member(label, frame) {
  const remove = () => send("DELETE", `/labels/${label.id}/frames/${frame.id}`).then(refresh);
  return make(
    "li",
    tile(frame, moment(frame.taken_at)),
    button("Remove from this label", remove, { symbol: "close", bare: true, style: "over" }),
  );
}

function askToRename(label, labels) {
  const others = labels.filter((other) => other !== label).map(({ name }) => name);
  ask({
    title: "Rename this label",
    content: [
      field("Name", nameInput(label.name, others)),
      make("p.muted", "Giving it another label’s name merges the two."),
    ],
    confirm: "Save",
    async onConfirm(fields) {
      const renamed = await send("PATCH", `/labels/${label.id}`, fields);
      go(address(`/labels/${renamed.id}`), { replace: true });
    },
  });
}

function askToDelete(label) {
  ask({
    title: `Delete “${label.name}”?`,
    content: make("p", "The label and what memex learned of it are removed. The frames stay."),
    confirm: "Delete",
    dangerous: true,
    onConfirm: () => send("DELETE", `/labels/${label.id}`).then(() => go("#/labels", { replace: true })),
  });
}
