// The views that recur, and one place's history.

import { getInFull, thumbnailOf } from "../api.js";
import { SECOND } from "../clock.js";
import { emptyState, growingList, link, pageHeading } from "../parts/controls.js";
import { ago, count, duration, joined } from "../words.js";
import { groupCard, groupHeading, visitHistory } from "./shared.js";

const PLACE = { noun: "place", plural: "places", coverOf: thumbnailOf };

const summary = (place) =>
  joined(
    count(place.visit_count, "visit"),
    place.seconds > 0 && `${duration(place.seconds * SECOND)} in all`,
    place.town,
  );

export async function placesView({ signal }) {
  const { places } = await getInFull("/places", signal);
  if (!places.length) {
    const words =
      "A view that you come back to becomes a place. They are gathered when the library is enriched.";
    return [
      pageHeading("Places"),
      emptyState(
        "place",
        "No places yet",
        words,
        link("Open the library", "#/library", { style: "primary" }),
      ),
    ];
  }
  return [
    pageHeading("Places", "Where you stayed a while, or came back to"),
    growingList("ul.cards", places, (place) =>
      groupCard(PLACE, place, summary(place), place.last_seen && `Last there ${ago(place.last_seen)}`),
    ),
  ];
}

export async function placeView({ id, status, signal }) {
  const place = await getInFull(`/places/${id}`, signal);
  return [groupHeading(PLACE, place, summary(place)), visitHistory(place, status)];
}
