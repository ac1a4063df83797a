// The timeline's grid. Only the rows near the window exist, however long the log is.

import { address } from "../addresses.js";
import { fill, make, setStyle } from "../dom.js";
import { problem } from "../parts/feedback.js";
import { tile } from "../parts/pictures.js";
import { count, longDate, timeOfDay } from "../words.js";
import { Sheet } from "./sheet.js";

const AHEAD = 400;
// Rows that fly past faster than this are never fetched.
const DWELL = 60;

export class Scroller {
  element = make("div.timeline");
  #rows = new Map();
  #sheet = null;
  #width = 0;

  /** `onTile(element, frame)` sees each tile that is made; `onMove(position)` hears of each scroll. */
  constructor(days, pages, { onTile, onMove }) {
    Object.assign(this, { days, pages, onTile, onMove });
  }

  /** Call once the element is on the page. */
  start(position, signal) {
    this.jumpTo(position);
    addEventListener("scroll", () => this.#draw(), { signal, passive: true });
    addEventListener("resize", () => this.#resize(), { signal });
  }

  /** A position is a day, the `index` of a frame in it (-1 for its heading), and pixels scrolled `past` that. */
  jumpTo({ day, index = -1, past = 0 }) {
    this.#layOut(day);
    const top = this.#sheet.topOf(day, Math.floor(index / this.#sheet.columns));
    scrollTo(0, day === 0 && index < 0 && past <= 0 ? 0 : scrollY + top + past - this.#top());
    this.#draw();
  }

  /** How far down the sheet the first visible line is, below the bar that sticks to the top. */
  #top() {
    const covered = Number.parseFloat(getComputedStyle(this.element).scrollMarginTop);
    return covered - this.element.getBoundingClientRect().top;
  }

  #position() {
    const top = this.#top();
    const { day, row } = this.#sheet.rowAt(top + 1);
    return {
      day,
      index: Math.max(-1, row * this.#sheet.columns),
      past: Math.round(top - this.#sheet.topOf(day, row)),
    };
  }

  #layOut(centre) {
    this.#width = this.element.clientWidth;
    const sheet = (this.#sheet = new Sheet(this.days, this.#width, centre));
    setStyle(this.element, {
      height: `${sheet.height}px`,
      "--columns": sheet.columns,
      "--row": `${sheet.rowHeight}px`,
    });
    this.#rows.clear();
    fill(this.element);
  }

  #resize() {
    if (this.element.clientWidth === this.#width) this.#draw();
    else this.jumpTo({ ...this.#position(), past: 0 });
  }

  #draw() {
    const position = this.#position();
    if (this.#sheet.isRunningOut(position.day)) return this.jumpTo(position);
    const top = this.#top();
    const wanted = [...this.#sheet.rowsBetween(top - AHEAD, top + innerHeight + AHEAD)];
    const rows = new Map(wanted.map((place) => [`${place.day}:${place.row}`, place]));
    for (const [key, row] of this.#rows) if (!rows.has(key)) row.remove();
    // Rows that stay are not moved, so they keep the focus; new ones go in reading order around them.
    let previous = null;
    for (const [key, place] of rows) {
      const row = this.#rows.get(key) ?? this.#makeRow(place);
      if (!row.isConnected)
        this.element.insertBefore(row, previous ? previous.nextSibling : this.element.firstChild);
      rows.set(key, (previous = row));
    }
    this.#rows = rows;
    return this.onMove(position);
  }

  #makeRow({ day: index, row }) {
    const { day, frames } = this.days[index];
    const placed = { style: { top: `${this.#sheet.topOf(index, row)}px` } };
    if (row < 0) {
      const name = day ? make("a", { href: address(`/days/${day}`) }, longDate(day)) : "No date";
      return make("h2", placed, name, make("span.muted", count(frames, "frame")));
    }
    const start = row * this.#sheet.columns;
    const end = Math.min(start + this.#sheet.columns, frames);
    const element = make(
      "div.tile-row.loading",
      placed,
      Array.from({ length: end - start }, () => make("span.tile")),
    );
    const load = async () => {
      try {
        fill(
          element,
          (await this.pages.slice(day, start, end)).map((frame) => this.#makeTile(frame)),
        );
      } catch (error) {
        if (error.name !== "AbortError") fill(element, problem(error));
      }
      element.classList.remove("loading");
    };
    setTimeout(() => element.isConnected && load(), DWELL);
    return element;
  }

  #makeTile(frame) {
    const element = tile(frame, frame.taken_at && timeOfDay(frame.taken_at));
    this.onTile(element, frame);
    return element;
  }
}
