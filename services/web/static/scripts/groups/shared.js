// What people and places have in common: a name, a history of visits, and merging.

import { address, frameAddress, go, refresh } from "../addresses.js";
import { getInFull, send, thumbnailOf } from "../api.js";
import { fill, make } from "../dom.js";
import { button, field, growingList, link, section } from "../parts/controls.js";
import { ask, nameInput } from "../parts/dialogs.js";
import { notify } from "../parts/feedback.js";
import { card, lazyImage } from "../parts/pictures.js";
import { timeStrip } from "../parts/time-strip.js";
import { ago, count, date, joined, lengthOf, moment, nameOf, number, timeOfDay } from "../words.js";

const MOST_CHOICES = 60;

// A `kind` has a `noun`, the `plural` that is its route in the API and on the page, and `coverOf(id)`.
export const pathOf = (kind, group) => `/${kind.plural}/${group.id}`;

export function groupCard(kind, group, ...lines) {
  return card(address(pathOf(kind, group)), kind.coverOf(group.cover), nameOf(kind.noun, group), ...lines);
}

export function groupHeading(kind, group, facts, ...actions) {
  const name = () =>
    ask({
      title: `Name this ${kind.noun}`,
      content: field("Name", nameInput(group.name, [], { required: !group.name })),
      confirm: "Save",
      onConfirm: (fields) => send("PATCH", pathOf(kind, group), fields).then(refresh),
    });
  return make(
    `header.heading.group.${kind.noun}`,
    make("span.cover", lazyImage(kind.coverOf(group.cover))),
    make(
      "div",
      make("h1", nameOf(kind.noun, group)),
      make("p.muted", facts),
      group.last_seen && make("p.muted", `Last seen ${moment(group.last_seen)} (${ago(group.last_seen)})`),
    ),
    make(
      "div.row",
      button(group.name ? "Rename" : "Add a name", name, { symbol: "edit", style: !group.name && "primary" }),
      link("All frames", address("/timeline", { [kind.noun]: group.name ?? group.id }), { symbol: "photo" }),
      button("Merge", () => askToMerge(kind, group), { symbol: "merge" }),
      actions,
    ),
  );
}

async function askToMerge(kind, group) {
  const others = (await getInFull(`/${kind.plural}`))[kind.plural].filter(({ id }) => id !== group.id);
  if (!others.length) throw new Error(`There is no other ${kind.noun} to merge with.`);
  const choices = make("div.choices", { role: "radiogroup", "aria-label": `The same ${kind.noun}` });
  const choice = (other) =>
    make(
      "label",
      make("input", { type: "radio", name: "other", value: other.id, required: true }),
      make("span.cover", lazyImage(kind.coverOf(other.cover))),
      nameOf(kind.noun, other),
    );
  const show = (typed) => {
    const matching = others.filter((other) =>
      nameOf(kind.noun, other).toLowerCase().includes(typed.toLowerCase()),
    );
    fill(choices, matching.slice(0, MOST_CHOICES).map(choice));
  };
  show("");
  ask({
    title: `Which is the same as ${nameOf(kind.noun, group)}?`,
    content: [field("Find by name", make("input", { oninput: ({ target }) => show(target.value) })), choices],
    confirm: "Merge",
    async onConfirm({ other }) {
      if (!other) throw new Error(`Choose a ${kind.noun}.`);
      const merged = await send("POST", `${pathOf(kind, group)}/merge`, { other: Number(other) });
      notify("Merged.");
      go(address(pathOf(kind, merged)), { replace: true });
    },
  });
}

export function visitHistory({ visits, visit_count: total }, status) {
  const latestFirst = visits.toSorted((one, other) => (other.start ?? "").localeCompare(one.start ?? ""));
  const marks = latestFirst.map(({ start, key_frame: id }) => ({
    time: start,
    title: moment(start),
    href: frameAddress(id),
  }));
  const draw = (visit) =>
    card(
      frameAddress(visit.key_frame),
      thumbnailOf(visit.key_frame),
      visit.start ? date(visit.start) : "No date",
      visit.start && joined(timeOfDay(visit.start), `for ${lengthOf(visit)}`),
    );
  const title = count(total, "visit");
  return section(
    title,
    total > visits.length && `The latest ${number(visits.length)} are shown.`,
    timeStrip(status, marks, `${title} over time`),
    growingList("ol.cards", latestFirst, draw, 20),
  );
}
