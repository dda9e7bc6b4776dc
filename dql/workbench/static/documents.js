// The chart of counts, and the documents that it and the filter leave.

import { byId, documentName, element, meter, number } from "./elements.js";
import { List } from "./list.js";
import { on, openPage, state } from "./state.js";

let whole = [];
let folder = ""; // What all names start with, and so the list leaves out.
let counted = null;
let chosenBar = null;

const list = new List(byId("documents"), {
  render: ({ doc, count, isOdd }) => [
    documentName(doc, doc.startsWith(folder) ? doc.slice(folder.length) : doc),
    element("span", { className: isOdd ? "odd" : "muted" }, count === null ? "no page" : count?.toString() ?? ""),
  ],
  isSelected: ({ doc }) => doc === state.doc,
  choose: ({ doc }) => openPage(doc),
  followsCursor: true,
});

const position = () => list.items.findIndex(({ doc }) => doc === state.doc);

export function showCorpus(names) {
  folder = names[0];
  do folder = folder.replace(/[^/]*.$/s, "");
  while (!names.every(name => name.startsWith(folder)));
  whole = names.map(doc => ({ doc }));
  filter();
}

export function stepPage(step) {
  const next = list.items[position() < 0 ? 0 : position() + step];
  if (next) openPage(next.doc);
}

function filter() {
  const word = byId("filter").value.toLowerCase();
  const all = counted ?? whole;
  const isInBar = count => !chosenBar || (count !== null && chosenBar.least <= count && count <= chosenBar.most);
  list.show(all.filter(({ doc, count }) => isInBar(count) && doc.toLowerCase().includes(word)));
  list.cursor = Math.max(0, position());
  const shown = list.items.length < all.length ? `${number(list.items.length)} of ` : "";
  byId("document-count").textContent = shown + number(all.length) + (counted ? ", odd ones first" : "");
}

function barButton(bar, longest) {
  const label = number(bar.least) + (bar.most > bar.least ? `–${number(bar.most)}` : "");
  const parts = [element("span", {}, label), meter(bar.documents / longest), element("span", {}, number(bar.documents))];
  parts[1].style.setProperty("--failing", `${(100 * bar.failing) / bar.documents}%`);
  const button = element("button", { ariaPressed: false, ariaLabel: `${label} in ${bar.documents}` }, ...parts);
  button.onclick = () => {
    chosenBar = chosenBar === bar ? null : bar;
    for (const each of byId("chart").children) each.ariaPressed = each === button && chosenBar !== null;
    filter();
    if (position() < 0) stepPage(0);
  };
  return button;
}

function markStale(isStale) {
  byId("spread").inert = isStale;
  byId("corpus").classList.toggle("stale", isStale);
}

on("stale", () => markStale(true));
on("spread", spread => {
  const bars = spread?.bars ?? [];
  const longest = Math.max(...bars.map(bar => bar.documents));
  [counted, chosenBar] = [spread?.documents, null];
  byId("spread").hidden = !bars.length;
  byId("spread-title").textContent = spread?.heading ?? "";
  markStale(false);
  byId("chart").replaceChildren(...bars.map(bar => barButton(bar, longest)));
  filter();
});
on("doc", () => (position() < 0 ? list.draw() : list.moveTo(position())));
byId("filter").oninput = filter;
byId("previous-page").onclick = () => stepPage(-1);
byId("next-page").onclick = () => stepPage(1);
