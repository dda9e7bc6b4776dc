// Runs a request that learns a query, and shows how that query fares.

import { documentName, element, explanation, meter, muted, number, plural } from "./elements.js";
import { setQuery } from "./query.js";
import { newestOnly } from "./requests.js";
import { openPage } from "./state.js";

/** Gives a function that takes a task, whose answer is the lesson, or nothing to forget the last one. */
export function learner(box) {
  const run = newestOnly(problem => box.replaceChildren(explanation(problem)));
  return task =>
    run(async ask => {
      box.replaceChildren(...(task ? [muted("Learning from the corpus…")] : []));
      if (!task) return setQuery("");
      const { query, fields, doubts, notes } = await task(ask);
      const heading = doubts.length ? [element("h2", {}, "Worth a look")] : [];
      const parts = [...fields.map(coverage), ...heading, ...doubts.map(doubt), ...notes.map(muted)];
      box.replaceChildren(element("div", { className: "lesson" }, ...parts));
      setQuery(query.replace(/\n */g, " ")); // A growing box would move the page from under the pointer.
    });
}

function coverage({ name, found, rows }) {
  const share = muted(` in ${number(found)} of ${plural(rows, "row")}`);
  return element("div", {}, element("strong", {}, name), share, meter(rows && found / rows));
}

function doubt({ doc, reason }) {
  const why = element("span", { className: "odd" }, reason);
  return element("button", { className: "card", onclick: () => openPage(doc) }, documentName(doc), why);
}
