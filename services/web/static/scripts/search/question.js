// From an address to the question that it asks, and to the server's answer.

import { numbersIn } from "../addresses.js";
import { get, library, search } from "../api.js";
import { filtersIn } from "../parts/filters.js";
import { imageOfFrame } from "../parts/pictures.js";
import { photoFor } from "./photos.js";
import { newestFirst, tiersOf } from "./tiers.js";

export const FIRST_HITS = 24;
export const MOST_EXAMPLES = 20;
const MOST_REMEMBERED = 8;

// Back from a hit shows the same list at once, without searching again.
const answers = new Map();
export const dropAnswers = () => answers.clear();
library.addEventListener("change", dropAnswers);

export const isPhotoLost = (query) => Boolean(query.photo) && !photoFor(query.photo);

export const isAsking = (query) => Boolean(query.photo || query.frame || query.text || query.more);

export async function imageAsked(query, signal) {
  if (query.frame) return imageOfFrame(await get(`/frames/${Number(query.frame)}`, {}, signal), 1280);
  return photoFor(query.photo)?.image;
}

export async function answer(query, { status, signal }, explain = false) {
  const { photo, frame, text, region, mode, order, more, fewer, limit = FIRST_HITS } = query;
  const fields = { frame, text, region, mode, limit, explain, ...filtersIn(query) };
  const key = JSON.stringify([fields, order, photo, more, fewer, status.frames]);
  if (!answers.has(key)) {
    const examples = { image: photoFor(photo)?.file, more: numbersIn(more), fewer: numbersIn(fewer) };
    answers.set(key, await searchInOrder({ ...fields, ...examples }, order, signal));
    if (answers.size > MOST_REMEMBERED) answers.delete(answers.keys().next().value);
  }
  return answers.get(key);
}

// The server's order by time would bury a thing under the newer visits to its view, so it is asked
// for only when there are more matches than one answer holds.
async function searchInOrder(fields, order, signal) {
  const best = await search(fields, signal);
  if (order !== "newest") return best;
  const { sure, sameView, alike } = tiersOf(best.hits);
  if (sure.length >= fields.limit) return search({ ...fields, order }, signal);
  return { ...best, hits: [...newestFirst(sure), ...newestFirst(sameView), ...alike] };
}
