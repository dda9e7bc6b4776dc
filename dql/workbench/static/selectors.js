// The Selector tool: ranked selectors for a clicked element.

import { byId, element, explanation, meter, muted, number, plural } from "./elements.js";
import { mark } from "./frame.js";
import { setQuery } from "./query.js";
import { newestOnly } from "./requests.js";
import { on, state } from "./state.js";

const NEAREST_ANCESTORS = 6;
const ranking = byId("ranking");
const run = newestOnly(problem => ranking.replaceChildren(explanation(problem)));

export function pick({ element: picked }) {
  const node = { doc: state.doc, number: picked };
  mark("chosen", [picked]);
  ranking.replaceChildren(muted("Trying selectors on the corpus…"));
  run(async ask => {
    const { lineage } = await ask("node", node);
    const hadFocus = byId("lineage").contains(document.activeElement);
    byId("lineage").replaceChildren(...lineage.slice(-NEAREST_ANCESTORS).map(step => stepButton(step, picked)));
    if (hadFocus) byId("lineage").lastChild.focus();
    ranking.replaceChildren(...(await ask("selectors", node)).selectors.map(card));
  });
}

function stepButton([ancestor, label], picked) {
  const onclick = () => pick({ element: ancestor });
  return element("button", { className: "clipped", ariaPressed: ancestor === picked, onclick }, label);
}

function card({ selector, typed, found, unique, pages }) {
  const holds = `on ${number(found)} of ${plural(pages, "page")}, just once on ${number(unique)}`;
  const parts = [element("code", {}, selector), meter(found / pages), muted(holds)];
  return element("button", { className: "card", value: typed, onclick: () => setQuery(typed) }, ...parts);
}

on("query", () => {
  for (const each of ranking.querySelectorAll("button")) each.ariaPressed = each.value === state.text;
});
on("doc", () => byId("lineage").replaceChildren()); // Its numbers belong to the page that has gone.
