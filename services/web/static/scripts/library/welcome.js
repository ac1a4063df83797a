// What an empty library shows in place of every view.

import { refresh } from "../addresses.js";
import { get } from "../api.js";
import { fill, make } from "../dom.js";
import { problem } from "../parts/feedback.js";
import { poll } from "./polling.js";
import { isUploading, uploader } from "./upload.js";

export function welcome(signal) {
  const state = make("div");
  const look = async () => {
    const { frames } = await get("/status", {}, signal);
    fill(state);
    if (frames && !isUploading()) refresh();
  };
  poll(look, signal, (error) => fill(state, problem(error)));
  return make(
    "div.hero.welcome",
    make("h1", "Your library is empty"),
    make(
      "p.muted",
      "Give memex your photos, and it can tell you when you last saw a thing, a place or a face.",
    ),
    make(
      "div.panel",
      make("h2", "Read a folder"),
      make(
        "p.muted",
        "Run this in a terminal. The photos stay where they are, and this page fills as they are read.",
      ),
      make("pre", make("code", "memex ingest ~/Pictures")),
    ),
    make("div.panel", make("h2", "Or try a few photos"), uploader()),
    state,
  );
}
