// Shows the view that the address names, and keeps scroll and focus where a user expects them.

import { here } from "./addresses.js";
import { get } from "./api.js";
import { fill, make } from "./dom.js";
import { welcome } from "./library/welcome.js";
import { notify, settled } from "./parts/feedback.js";
import { emptyState, link } from "./parts/controls.js";
import { failure } from "./parts/failure.js";

const SLOW = 300;
const main = document.querySelector("main");
const scrollOfEntry = new Map();
let shown = { controller: new AbortController() };

/**
 * A route has a `pattern` and a `view`. The view gets `{id, query, status, signal}` and returns content that
 * holds an h1; `signal` aborts when the user moves on. An empty library shows the welcome instead.
 */
export function startRouter(routes, onRoute) {
  history.scrollRestoration = "manual";
  const show = () => showRoute(routes, onRoute);
  addEventListener("hashchange", show);
  addEventListener("refresh", show);
  show();
}

async function showRoute(routes, onRoute) {
  const previous = shown;
  previous.controller.abort();
  if (previous.isDrawn) scrollOfEntry.set(previous.entry, scrollY);
  if (!history.state) history.replaceState({ entry: `${Date.now()}-${Math.random()}` }, "");
  const { path, query } = here();
  const route = routes.find(({ pattern }) => pattern.test(path));
  const drawn = previous.isDrawn ? previous.route : previous.drawn;
  const current = (shown = { controller: new AbortController(), entry: history.state.entry, route, drawn });
  const { signal } = current.controller;
  onRoute(route);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();

  let notice;
  const timer = setTimeout(() => (notice = notify("Loading…", { lasting: true })), SLOW);
  main.ariaBusy = "true";
  const content = await build(route, path, query, signal).catch(failure);
  clearTimeout(timer);
  notice?.remove();
  if (signal.aborted) return;

  const focused = document.activeElement.dataset.focus;
  fill(main, content).ariaBusy = "false";
  current.isDrawn = true;
  const heading = main.querySelector("h1");
  document.title = `${route?.title ?? heading.textContent} · memex`;
  // A change within a view, such as a filter, leaves the keyboard on the control that made it.
  const same = drawn === route && focused && main.querySelector(`[data-focus="${CSS.escape(focused)}"]`);
  heading.tabIndex = -1;
  (same || main.querySelector("[autofocus]") || heading).focus({ preventScroll: true });

  const top = scrollOfEntry.get(current.entry) ?? 0;
  scrollTo(0, top);
  main.dispatchEvent(new Event("drawn", { bubbles: true }));
  if (!top || route?.scrollsItself) return;
  await settled();
  if (!signal.aborted) scrollTo(0, top);
}

async function build(route, path, query, signal) {
  if (!route) {
    const back = link("Go to search", "#/search", { style: "primary" });
    return emptyState("search", make("h1", "There is no such page"), "The address may be mistyped.", back);
  }
  const status = await get("/status", {}, signal);
  if (!status.frames && !route.worksEmpty) return welcome(signal);
  return route.view({ id: path.match(route.pattern)[1], query, status, signal });
}
