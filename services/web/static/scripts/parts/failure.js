// The whole page, when a view cannot be shown.

import { refresh } from "../addresses.js";
import { make } from "../dom.js";
import { button, emptyState, link } from "./controls.js";

export function failure(error) {
  if (error.status === 401) {
    const words = ["Open the link that ", make("code", "memex serve"), " prints. It signs this browser in."];
    return emptyState("lock", make("h1", "This library is private"), words);
  }
  if (error.status === 404) {
    const onward = link("Go to the timeline", "#/timeline", { style: "primary" });
    return emptyState(
      "search",
      make("h1", "It is not here"),
      `${error.message} It may have been forgotten.`,
      onward,
    );
  }
  const again = button("Try again", refresh, { style: "primary" });
  return emptyState("warning", make("h1", "That did not work"), error.message, again);
}
