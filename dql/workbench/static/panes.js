// The borders that resize the panes, and the switches that are remembered.

import { byId } from "./elements.js";
import { emit, on } from "./state.js";
import { saveSoon, view } from "./work.js";

const LEAST = { query: 36, corpus: 140, picking: 220, results: 70 };
const KEY_STEP = 24;

function resize(pane, pixels, isWidth) {
  view.sizes[pane] = Math.round(Math.max(LEAST[pane], Math.min(pixels, isWidth ? 0.4 * innerWidth : 0.65 * innerHeight)));
  layOut();
  saveSoon();
}

function layOut() {
  for (const [pane, pixels] of Object.entries(view.sizes)) {
    document.body.style.setProperty(`--${pane}`, `${pixels}px`);
    document.querySelector(`[data-resizes=${pane}]`).ariaValueNow = pixels;
  }
}

for (const border of document.querySelectorAll("[data-resizes]")) {
  const { resizes: pane, edge } = border.dataset;
  const isWidth = edge === "left" || edge === "right";
  const sign = edge === "right" || edge === "bottom" ? 1 : -1;
  const size = () => (isWidth ? byId(pane).offsetWidth : byId(pane).offsetHeight);
  const at = event => (isWidth ? event.clientX : event.clientY);
  Object.assign(border, { role: "separator", tabIndex: 0, ariaOrientation: isWidth ? "vertical" : "horizontal" });
  border.onpointerdown = down => {
    const start = size();
    down.preventDefault();
    border.setPointerCapture(down.pointerId); // Or the page's frame would take the pointer.
    border.onpointermove = move => resize(pane, start + sign * (at(move) - at(down)), isWidth);
  };
  border.onlostpointercapture = () => (border.onpointermove = null);
  border.onkeydown = event => {
    const step = (isWidth ? { ArrowLeft: -1, ArrowRight: 1 } : { ArrowUp: -1, ArrowDown: 1 })[event.key];
    if (!step) return;
    event.preventDefault();
    resize(pane, size() + sign * step * KEY_STEP, isWidth);
  };
}

const switches = ["hide-banners", "styles", "this-page"].map(byId);
for (const box of switches) {
  box.onchange = () => {
    view.switches[box.id] = box.checked;
    saveSoon();
    emit(box.id);
  };
}
on("view", () => {
  for (const box of switches) box.checked = Boolean(view.switches[box.id]);
  layOut();
});
