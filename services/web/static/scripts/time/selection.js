// Picking frames in the timeline, to label, search from or forget them together.

import { address, go, refresh } from "../addresses.js";
import { fill, make } from "../dom.js";
import { askToForget, askToLabel } from "../parts/actions.js";
import { button } from "../parts/controls.js";
import { MOST_EXAMPLES } from "../search/question.js";
import { count } from "../words.js";

export class Selection {
  bar = make("div.selection", { role: "group", "aria-label": "Selection", hidden: true });
  toggle = button("Select", () => this.#turn(this.bar.hidden), { symbol: "check", "aria-pressed": false });
  #ids = new Set();
  #latest = null;
  #tally = make("strong", { role: "status" });
  #actions = [
    button("Label", () => askToLabel([...this.#ids], refresh), { symbol: "label" }),
    button("Find more", () => go(address("/search", { more: [...this.#ids].slice(0, MOST_EXAMPLES) })), {
      symbol: "search",
    }),
    button("Forget", () => askToForget({ ids: [...this.#ids] }, count(this.#ids.size, "frame"), refresh), {
      symbol: "forget",
    }),
  ];

  constructor() {
    const stop = button("Stop selecting", () => this.#turn(false), {
      symbol: "close",
      bare: true,
      style: "quiet",
    });
    fill(this.bar, stop, this.#tally, this.#actions);
  }

  watch(tile, frame) {
    tile.dataset.frame = frame.id;
    this.#mark(tile);
    const pick = (event) => {
      if (this.bar.hidden) return;
      event.preventDefault();
      this.#pick(tile, event.shiftKey);
    };
    tile.addEventListener("click", pick);
    tile.addEventListener("keydown", (event) => event.key === " " && pick(event));
  }

  #tiles() {
    return [...document.querySelectorAll(".tile[data-frame]")];
  }

  /** With Shift, all the tiles since the one picked before. */
  #pick(tile, isRange) {
    const tiles = this.#tiles();
    const [here, before] = [tile, this.#latest].map((each) => tiles.indexOf(each));
    const range =
      isRange && before >= 0 ? tiles.slice(Math.min(here, before), Math.max(here, before) + 1) : [tile];
    const isAdding = !this.#ids.has(Number(tile.dataset.frame));
    for (const { dataset } of range) this.#ids[isAdding ? "add" : "delete"](Number(dataset.frame));
    this.#latest = tile;
    this.#show();
  }

  #turn(isOn) {
    this.#ids.clear();
    this.bar.hidden = !isOn;
    this.toggle.ariaPressed = isOn;
    this.#show();
  }

  #mark(tile) {
    tile.role = this.bar.hidden ? null : "checkbox";
    tile.ariaChecked = this.bar.hidden ? null : this.#ids.has(Number(tile.dataset.frame));
  }

  #show() {
    for (const tile of this.#tiles()) this.#mark(tile);
    for (const action of this.#actions) action.disabled = !this.#ids.size;
    this.#tally.textContent = `${this.#ids.size} selected`;
  }
}
