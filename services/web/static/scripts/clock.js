// Times are the wall clock where a photo was taken. They are handled as UTC, so that the
// browser's own zone and its daylight saving never move them.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Milliseconds for "2024-03-04" or "2024-03-04T09:00:00". */
export const toNumber = (time) => Date.parse(time.length > 10 ? `${time}Z` : time);

export const toTime = (number) => new Date(number).toISOString().slice(0, 19);

export const dayOf = (time) => time.slice(0, 10);

export const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text ?? "") && !Number.isNaN(toNumber(text));

export const addDays = (day, count) => dayOf(toTime(toNumber(day) + count * DAY));

/** Monday is 0. */
export const weekdayOf = (day) => (new Date(toNumber(day)).getUTCDay() + 6) % 7;

export const today = () => dayOf(toTime(Date.now() - new Date().getTimezoneOffset() * MINUTE));

export const wholeDays = (day, count = 1) => ({ after: day, before: addDays(day, count) });

/** The filter that holds a visit or an event, whose `end` is its last frame. */
export const wholeSpan = ({ start, end }) => ({
  after: toTime(toNumber(start)),
  before: toTime(toNumber(end) + SECOND),
});
