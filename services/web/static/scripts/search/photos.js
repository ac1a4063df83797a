// Photos to search with. They are held in this tab's memory only; the address has just a key.

import { amended, address, go, here } from "../addresses.js";
import { attempt } from "../parts/feedback.js";

const MOST_KEPT = 20;
const photos = new Map();

/** `{file, image}`, where `image` is null for a format that the server reads but this browser cannot draw. */
export const photoFor = (key) => photos.get(key);

async function drawable(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  try {
    await image.decode();
    return { source: image.src, ratio: image.naturalWidth / image.naturalHeight };
  } catch {
    URL.revokeObjectURL(image.src);
    return null;
  }
}

export async function searchWithPhoto([file]) {
  const key = Math.random().toString(36).slice(2, 8);
  photos.set(key, { file, image: await drawable(file) });
  if (photos.size > MOST_KEPT) {
    const [[oldest, { image }]] = photos;
    if (image) URL.revokeObjectURL(image.source);
    photos.delete(oldest);
  }
  // Filters and the mode carry over; what belonged to the last question does not.
  const fresh = { photo: key, frame: null, text: null, region: null, more: null, fewer: null, limit: null };
  go(here().path === "/search" ? amended(fresh) : address("/search", fresh));
}

/** A photo dropped or pasted anywhere is searched for, unless a drop zone has taken it. */
export function acceptPhotosAnywhere() {
  const { classList } = document.body;
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    classList.toggle("dropping", !document.querySelector(".drop-zone"));
    event.preventDefault();
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || classList.remove("dropping"));
  const receive = (event, files) => {
    classList.remove("dropping");
    if (event.defaultPrevented || !files.length) return;
    event.preventDefault();
    attempt(() => searchWithPhoto(files));
  };
  document.addEventListener("drop", (event) => receive(event, event.dataTransfer.files));
  document.addEventListener("paste", (event) => receive(event, event.clipboardData.files));
}
