// Questions that need an answer before anything else happens.

import { fill, make } from "../dom.js";
import { button, row, submit } from "./controls.js";
import { problem, waiting } from "./feedback.js";

/**
 * `onConfirm` gets the form's fields. While it runs the dialog says so, and if it fails the dialog
 * stays open with the reason, so that nothing typed is lost. A `dangerous` one starts on Cancel.
 */
export function ask({ title, content, confirm, dangerous = false, onConfirm, onClose }) {
  const state = make("div");
  const accept = submit(confirm, { style: dangerous ? "danger" : "primary" });
  const cancel = button("Cancel", () => dialog.close(), { autofocus: dangerous });
  const onsubmit = async (event) => {
    event.preventDefault();
    accept.disabled = true;
    fill(state, waiting("Working…"));
    try {
      await onConfirm(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    } catch (error) {
      fill(state, problem(error));
      accept.disabled = false;
    }
  };
  const onclose = () => {
    dialog.remove();
    onClose?.();
  };
  const form = make("form", { onsubmit }, make("h2", title), content, state, row(cancel, accept));
  const dialog = make("dialog", { "aria-label": title, onclose }, form);
  document.body.append(dialog);
  dialog.showModal();
}

/** A text field that offers the names already in use. */
export function nameInput(value, suggestions = [], { required = true } = {}) {
  const attributes = { name: "name", value, required, list: "names", autocomplete: "off" };
  const options = suggestions.map((name) => make("option", { value: name }));
  return [make("input", attributes), make("datalist", { id: "names" }, options)];
}
