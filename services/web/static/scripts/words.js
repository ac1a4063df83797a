// Numbers, times and sizes as people say them.

import { DAY, HOUR, MINUTE, dayOf, toNumber, today } from "./clock.js";

function formatter(options) {
  const format = new Intl.DateTimeFormat(undefined, { timeZone: "UTC", ...options });
  return (time) => format.format(toNumber(time));
}

export const longDate = formatter({ weekday: "long", day: "numeric", month: "long", year: "numeric" });
export const date = formatter({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
export const shortDate = formatter({ day: "numeric", month: "short", year: "numeric" });
export const dayAndMonth = formatter({ day: "numeric", month: "short" });
export const monthAndYear = formatter({ month: "short", year: "numeric" });
export const monthName = formatter({ month: "long" });
export const weekdayLetter = formatter({ weekday: "narrow" });
export const timeOfDay = formatter({ timeStyle: "short" });

export const moment = (time) => (time ? `${date(time)}, ${timeOfDay(time)}` : "No date");

export const number = (value) => value.toLocaleString();

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const times = (value) => ["never", "once", "twice"][value] ?? `${number(value)} times`;

export function duration(milliseconds) {
  const minutes = Math.round(milliseconds / MINUTE);
  if (minutes < 1) return "a moment";
  if (milliseconds >= 10 * HOUR) return `${number(Math.round(minutes / 60))} h`;
  const hours = Math.floor(minutes / 60);
  return [hours && `${hours} h`, minutes % 60 && `${minutes % 60} min`].filter(Boolean).join(" ");
}

export const lengthOf = ({ start, end }) => duration(toNumber(end) - toNumber(start));

export function fromTo({ start, end }) {
  return timeOfDay(start) === timeOfDay(end) ? timeOfDay(start) : `${timeOfDay(start)} – ${timeOfDay(end)}`;
}

export function ago(time) {
  const days = Math.round((toNumber(dayOf(time)) - toNumber(today())) / DAY);
  const units = [
    ["year", 365.25],
    ["month", 30.44],
    ["week", 7],
  ];
  const [unit, length] = units.find(([, span]) => Math.abs(days) >= 2 * span) ?? ["day", 1];
  return new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(Math.trunc(days / length), unit);
}

export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const value = (bytes / 1000 ** power).toLocaleString(undefined, { maximumSignificantDigits: 3 });
  return `${value} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export const fileName = (path) => path.split(/[\\/]/).at(-1);

/** A person or a place that the user may not have named yet. */
export const nameOf = (kind, { id, name }) => name ?? `${capitalised(kind)} ${id}`;
