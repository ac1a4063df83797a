// What can be done to frames, wherever they are shown.

import { get, send } from "../api.js";
import { make } from "../dom.js";
import { count } from "../words.js";
import { field } from "./controls.js";
import { ask, nameInput } from "./dialogs.js";
import { notify } from "./feedback.js";

export async function askToLabel(frames, onDone) {
  const { labels } = await get("/labels");
  ask({
    title: `Label ${frames.length === 1 ? "this frame" : count(frames.length, "frame")}`,
    content: [
      field(
        "Label",
        nameInput(
          "",
          labels.map(({ name }) => name),
        ),
      ),
      make(
        "p.muted",
        "Choose a label or make a new one. Each frame that you label is an example to learn from.",
      ),
    ],
    confirm: "Add the label",
    async onConfirm({ name }) {
      await send("POST", "/labels", { name, frames });
      notify(`Labelled “${name.trim()}”.`);
      onDone?.();
    },
  });
}

/** `which` is `{ids}` or `{after, before}`, and `what` says the same in words. */
export function askToForget(which, what, onDone) {
  ask({
    title: `Forget ${what}?`,
    content: [
      make(
        "p",
        "Thumbnails, faces, text and all else that memex holds of it are erased. This cannot be undone.",
      ),
      make(
        "p.muted",
        "Originals in your own folders stay there and are not read again. Uploaded photos are deleted.",
      ),
    ],
    confirm: "Forget",
    dangerous: true,
    async onConfirm() {
      const { forgotten } = await send("POST", "/forget", which);
      notify(`Forgot ${count(forgotten, "frame")}.`);
      onDone();
    },
  });
}
