// Where each row of the timeline lies. Only counts are needed, so no frame is fetched to lay out years.

const TILE_WIDTH = 165;
const FEWEST_COLUMNS = 3;
const GAP = 3;
const HEADING = 52;
// Browsers stop at a height of 17 million pixels or so. A longer log is laid out a stretch at a time.
const REACH = 3_000_000;

export class Sheet {
  /** Lays out the days around `days[centre]`. Each day has a count of `frames`. */
  constructor(days, width, centre) {
    this.days = days;
    this.columns = Math.max(FEWEST_COLUMNS, Math.round(width / TILE_WIDTH));
    this.rowHeight = Math.round((0.75 * (width - GAP * (this.columns - 1))) / this.columns) + GAP;
    [this.first, this.last] = [-1, 1].map((way) => this.#reach(centre, way));
    this.tops = [0];
    for (let day = this.first; day <= this.last; day += 1)
      this.tops.push(this.tops.at(-1) + this.#heightOf(day));
    this.height = this.tops.at(-1);
  }

  #rowsOf(day) {
    return Math.ceil(this.days[day].frames / this.columns);
  }

  #heightOf(day) {
    return HEADING + this.#rowsOf(day) * this.rowHeight;
  }

  #reach(centre, way) {
    let day = centre;
    for (let height = 0; height < REACH && this.days[day + way]; day += way)
      height += this.#heightOf(day + way);
    return day;
  }

  /** Whether the reader is so near an end of this stretch that the next one is due. */
  isRunningOut(day) {
    return (day <= this.first && day > 0) || (day >= this.last && day < this.days.length - 1);
  }

  /** Row -1 is the day's heading. */
  topOf(day, row) {
    return this.tops[day - this.first] + (row < 0 ? 0 : HEADING + row * this.rowHeight);
  }

  rowAt(top) {
    const day =
      this.first +
      Math.max(
        0,
        this.tops.findLastIndex((each, index) => each <= top && index < this.tops.length - 1),
      );
    const row = Math.floor((top - this.topOf(day, 0)) / this.rowHeight);
    return { day, row: Math.max(-1, Math.min(row, this.#rowsOf(day) - 1)) };
  }

  *rowsBetween(top, bottom) {
    let { day, row } = this.rowAt(top);
    while (day <= this.last && this.topOf(day, row) < bottom) {
      yield { day, row };
      row += 1;
      if (row === this.#rowsOf(day)) [day, row] = [day + 1, -1];
    }
  }
}
