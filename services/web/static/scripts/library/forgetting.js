// Forgetting a range of time.

import { refresh } from "../addresses.js";
import { send } from "../api.js";
import { fill, make } from "../dom.js";
import { askToForget } from "../parts/actions.js";
import { field, row, submit } from "../parts/controls.js";
import { problem, remark, waiting } from "../parts/feedback.js";
import { count, moment } from "../words.js";

export function forgetForm() {
  const state = make("div");
  const onsubmit = async (event) => {
    event.preventDefault();
    const range = Object.fromEntries(new FormData(event.target));
    fill(state, waiting("Counting…"));
    try {
      const { forgotten } = await send("POST", "/forget", { ...range, dry_run: true });
      fill(state, remark(!forgotten && "There are no frames in that range."));
      const what = `${count(forgotten, "frame")} from ${moment(range.after)} up to ${moment(range.before)}`;
      if (forgotten) askToForget(range, what, refresh);
    } catch (error) {
      fill(state, problem(error));
    }
  };
  const time = (name) =>
    make("input", { type: "datetime-local", name, required: true, max: "9998-12-31T23:59" });
  return make(
    "form.stack",
    { onsubmit },
    make("p.muted", "You will see how many frames that is before anything is erased."),
    make("div.fields", field("From", time("after")), field("Up to", time("before"))),
    row(submit("Forget this range", { symbol: "forget", style: null })),
    state,
  );
}
