// Line icons on a 24-unit grid.

const circle = (x, y, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

const PATHS = {
  back: "M19 12H5m6-6-6 6 6 6",
  camera: `M3 9a2 2 0 0 1 2-2h2l2-3h6l2 3h2a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z${circle(12, 13, 3.5)}`,
  check: "m5 12.5 4.5 4.5L19 7.5",
  clock: `${circle(12, 12, 9)}M12 7v5l3.5 2`,
  close: "M6 6l12 12M18 6 6 18",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M4 17v3h16v-3",
  edit: "M4 20l1-4.5L16 4.5l3.5 3.5L8.5 19zM14 7l3 3",
  eye: `M2 12c2.5-4.5 6-7 10-7s7.5 2.5 10 7c-2.5 4.5-6 7-10 7s-7.5-2.5-10-7z${circle(12, 12, 3)}`,
  fewer: "M3 13h4V4H3zm4 0 4 8c2 0 3-1 3-3l-.7-4H19a2 2 0 0 0 2-2.4l-1.2-6A2 2 0 0 0 17.8 4H7",
  filter: "M4 7h16M7 12h10m-7 5h4",
  forget: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5m4-5v5",
  label: `M4 4h8l9 9-8 8-9-9z${circle(8.5, 8.5, 1)}`,
  left: "m15 5-7 7 7 7",
  library: "M3 4h18v5H3zm2 5v11h14V9m-9 4h4",
  lock: "M5 11h14v10H5zm3 0V7a4 4 0 0 1 8 0v4",
  merge: "M6 21v-3c0-4 6-4 6-9V3m6 18v-3c0-4-6-4-6-9M8 7l4-4 4 4",
  more: "M3 11h4v9H3zm4 0 4-8c2 0 3 1 3 3l-.7 4H19a2 2 0 0 1 2 2.4l-1.2 6A2 2 0 0 1 17.8 20H7",
  person: `${circle(12, 8, 4)}M4 21c0-4 3.5-6 8-6s8 2 8 6`,
  photo: `M3 6a2 2 0 0 1 2-2h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zm0 11 6-6 5 5 3-2 4 3${circle(16, 9, 1)}`,
  place: `M12 21c-4.5-4-7-7.5-7-11a7 7 0 0 1 14 0c0 3.5-2.5 7-7 11z${circle(12, 10, 2.5)}`,
  region: "M4 9V4h5m6 0h5v5m0 6v5h-5m-6 0H4v-5",
  right: "m9 5 7 7-7 7",
  search: `${circle(11, 11, 7)}M16 16l5 5`,
  spark: "M12 3c.8 5.5 3.5 8.2 9 9-5.5.8-8.2 3.5-9 9-.8-5.5-3.5-8.2-9-9 5.5-.8 8.2-3.5 9-9z",
  theme: `${circle(12, 12, 9)}M12 3v18m0-12 5-4m-5 9 8-6m-8 11 9-7`,
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 17v3h16v-3",
  warning: "M12 4 2.5 20h19zm0 6v4.5m0 2.5v.1",
};
const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const drawing = document.createElementNS(SVG, "svg");
  drawing.setAttribute("viewBox", "0 0 24 24");
  drawing.setAttribute("class", "icon");
  drawing.setAttribute("aria-hidden", "true");
  drawing.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return drawing;
}
