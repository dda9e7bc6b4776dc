// The Selector tool: ranked selectors for a clicked element, for all of its like, and for its values.

import { offerCard } from "./cards.js";
import { byId, cardButton, element, explanation, meter, muted, number, plural, samplesOf } from "./elements.js";
import { mark } from "./frame.js";
import { newestOnly } from "./requests.js";
import { on } from "./state.js";
import { change, queryText, withText } from "./work.js";

const NEAREST_ANCESTORS = 6;
const ranking = byId("ranking");
const run = newestOnly(problem => ranking.replaceChildren(explanation(problem)));

const choosing = text => ({ value: text, onclick: () => text === queryText() || change(withText("selectors", text)) });

export function pick(picked) {
  const { doc } = picked;
  mark("chosen", [picked.number]);
  ranking.replaceChildren(muted("Trying selectors on the corpus…"));
  byId("values").replaceChildren();
  run(async ask => {
    const { path, text, lineage } = await ask("node", { ...picked, where: "" });
    const hadFocus = byId("lineage").contains(document.activeElement);
    byId("lineage").replaceChildren(...lineage.slice(-NEAREST_ANCESTORS).map(step => stepButton(step, picked)));
    if (hadFocus) byId("lineage").lastChild.focus();
    ranking.replaceChildren(...(await ask("selectors", { doc, path })).groups.flatMap(group));
    const { offers } = await ask("offers", { doc, path, textPath: text?.path ?? "", where: "" });
    const cards = offers.map(offer => offerCard(offer, choosing(offer.query)));
    byId("values").replaceChildren(...(cards.length ? [element("h2", {}, "Its values"), ...cards] : []));
  });
}

function stepButton([ancestor, label], picked) {
  const onclick = () => pick({ ...picked, number: ancestor, textNumber: 0 });
  return element("button", { className: "clipped", ariaPressed: ancestor === picked.number, onclick }, label);
}

function group({ size, selectors }) {
  const heading = element("h2", {}, size > 1 ? `All of these (${number(size)})` : "This one");
  return [heading, ...selectors.map(each => card(each, size > 1))];
}

/** A position matches just once on nearly any page, whatever stands there. */
function card({ selector, typed, found, unique, pages, samples }, isList) {
  const isByPosition = /:nth|:last\b/.test(selector);
  const once = isList || isByPosition ? "" : `, just once on ${number(unique)}`;
  const holds = element("span", {}, muted(`on ${number(found)} of ${plural(pages, "page")}${once}`));
  if (isByPosition) holds.append(muted(", "), element("span", { className: "odd" }, "by position"));
  return cardButton(choosing(typed), element("code", {}, selector), meter(found / pages), holds, samplesOf(samples));
}

on("work", () => {
  for (const each of byId("selectors").querySelectorAll(".card")) each.ariaPressed = each.value === queryText();
});
on("page-shown", () => byId("lineage").replaceChildren()); // Its numbers belong to the page that has gone.
