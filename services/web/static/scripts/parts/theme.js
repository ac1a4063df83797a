// Light or dark: the system's choice, until the user makes the other one.

import { button } from "./controls.js";

const KEY = "memex-theme";

export function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem(KEY) ?? "";
  const toggle = () => {
    dataset.theme = dataset.theme ? "" : system.matches ? "light" : "dark";
    localStorage.setItem(KEY, dataset.theme);
  };
  // A choice that the system has caught up with is no longer an exception to it.
  const catchUp = () => dataset.theme === (system.matches ? "dark" : "light") && toggle();
  system.addEventListener("change", catchUp);
  catchUp();
  return button("Light or dark", toggle, { symbol: "theme", style: "quiet.theme" });
}
