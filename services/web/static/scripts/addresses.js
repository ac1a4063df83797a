// Every view's state is in the part of the address after "#", which the browser never sends to a server.

export function toParameters(query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "" && value !== false);
  return new URLSearchParams(given.filter(([, value]) => value.length !== 0));
}

export function address(path, query = {}) {
  const parameters = toParameters(query).toString().replaceAll("%2C", ",").replaceAll("%3A", ":");
  return `#${path}${parameters && `?${parameters}`}`;
}

export function here() {
  const [path, ...rest] = location.hash.slice(1).split("?");
  return {
    path: path.replace(/\/$/, "") || "/search",
    query: Object.fromEntries(new URLSearchParams(rest.join("?"))),
  };
}

/** The present address with some of its query changed. */
export function amended(changes) {
  const { path, query } = here();
  return address(path, { ...query, ...changes });
}

/** With `replace`, Back skips the view that is left: stepping through frames does not bury the search. */
export function go(target, { replace = false } = {}) {
  if (target === location.hash) refresh();
  else if (replace) location.replace(target);
  else location.assign(target);
}

export function refresh() {
  dispatchEvent(new Event("refresh"));
}

/** For a link's `onclick`. A click that asks for a new tab is left to the browser. */
export function followInPlace(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(event.currentTarget.getAttribute("href"), { replace: true });
}

export const numbersIn = (list) => (list ? list.split(",").map(Number) : []);

export function boxIn(list) {
  const box = numbersIn(list);
  return box.length === 4 && box.every(Number.isFinite) ? box : null;
}

export const frameAddress = (id, box) => address(`/frames/${id}`, { box });
