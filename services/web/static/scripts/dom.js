// Builds elements. Strings always become text nodes, so nothing that a user wrote is ever parsed as markup.

/** `make("a.button", {href, onclick, style: {"--left": 1}}, ...children)`. Attributes may be left out. */
export function make(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(element, value);
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, content);
}

/** Replaces the children. Lists are flattened and false values dropped, so `wanted && make(...)` works. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

// The content security policy forbids style attributes, but not the object model.
export function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

export const percent = (fraction) => `${fraction * 100}%`;

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Single-key shortcuts, which stay out of the way of typing, dialogs and the browser's own keys. */
export function onKeys(actions, signal) {
  const listener = (event) => {
    const isTaken = event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey;
    if (isTaken || !actions[event.key] || event.target.closest("input, select, textarea, dialog")) return;
    event.preventDefault();
    actions[event.key]();
  };
  document.addEventListener("keydown", listener, { signal });
}
