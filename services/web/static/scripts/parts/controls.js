// Buttons, links, fields and headings, so that all views look and behave alike.

import { followInPlace } from "../addresses.js";
import { make } from "../dom.js";
import { attempt } from "./feedback.js";
import { icon } from "./icons.js";

/** `style` adds classes. A `bare` control shows only its `symbol`; its words are its name and its tooltip. */
function control(tag, words, attributes, { symbol, style, bare, ...others }) {
  const classes = [tag, "button", style, bare && "bare"].filter(Boolean).join(".");
  const name = bare && { "aria-label": words, title: words };
  const all = { "data-focus": words, ...name, ...attributes, ...others };
  return make(classes, all, symbol && icon(symbol), !bare && make("span", words));
}

export function button(words, action, options = {}) {
  const onclick = async ({ currentTarget }) => {
    if (currentTarget.ariaBusy === "true") return;
    currentTarget.ariaBusy = "true";
    await attempt(action);
    currentTarget.ariaBusy = null;
  };
  return control("button", words, { type: "button", onclick }, options);
}

export const submit = (words, options = {}) => control("button", words, {}, { style: "primary", ...options });

export const link = (words, href, options = {}) => control("a", words, { href }, options);

/** A step to a neighbour, or a dimmed arrow where there is none. */
export function step(words, symbol, href, { inPlace = false, style } = {}) {
  const options = { symbol, style, bare: true };
  if (!href) return control("button", words, { type: "button", disabled: true }, options);
  return link(words, href, { ...options, onclick: inPlace ? followInPlace : null });
}

/** Opens the browser's file chooser. */
export function chooseFiles(attributes, onChosen) {
  const input = make("input", { type: "file", ...attributes });
  input.addEventListener("change", () => input.files.length && attempt(() => onChosen([...input.files])));
  input.click();
}

export const field = (words, input) => make("label.field", make("span", words), input);

/** `choices` are [value, words] pairs. */
export function menu(attributes, choices, chosen) {
  const options = choices.map(([value, words]) =>
    make("option", { value, selected: value === chosen }, words),
  );
  return make("select", attributes, options);
}

/** Links of which one is in force. `choices` are [words, address, isCurrent]. */
export function tabs(name, choices, style = "segments") {
  const links = choices.map(([words, href, isCurrent]) =>
    make("a", { href, "aria-current": isCurrent ? "true" : null, "data-focus": words }, words),
  );
  return make(`nav.${style}`, { "aria-label": name }, links);
}

export const chip = (words, href, ...before) =>
  make("a.chip", { href, "aria-label": `Remove: ${words}` }, before, make("span", words), icon("close"));

export const row = (...content) => make("div.row", ...content);

export function pageHeading(title, subtitle, ...actions) {
  const words = make("div", make("h1", title), subtitle && make("p.muted", subtitle));
  return make("header.heading", words, row(actions));
}

export function section(title, subtitle, ...content) {
  return make(
    "section.section",
    make("header", make("h2", title), subtitle && make("p.muted", subtitle)),
    content,
  );
}

export function emptyState(symbol, heading, words, ...actions) {
  const title = typeof heading === "string" ? make("h2", heading) : heading;
  return make("div.empty", icon(symbol), title, make("p.muted", words), actions.length > 0 && row(actions));
}

/** A list that starts with `batch` items and grows on request, since some have thousands. */
export function growingList(selector, items, draw, batch = 60) {
  const list = make(selector);
  const grow = () => {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + batch).map(draw));
    if (shown) list.children[shown].querySelector("a, button, input")?.focus();
    more.hidden = list.childElementCount >= items.length;
  };
  const more = button("Show more", grow, { style: "more" });
  grow();
  return [list, more];
}
