// The chosen page, with the query's matches outlined.

import { byId, documentName, explanation, plural } from "./elements.js";
import { build, isInSight, mark, prepare, reveal } from "./frame.js";
import { listen } from "./pointing.js";
import { newestOnly } from "./requests.js";
import { emit, on, openPage, state } from "./state.js";

let shown = null;
let cutNote = "";
let marks = [];
let isPicking = false;
let wanted = null; // The place of a row that was chosen before its page was on show.

const load = newestOnly(problem => byId("page-problem").replaceChildren(explanation(problem)));
const outline = newestOnly(() => show([], null)); // The query box explains the mistake.

const nodeOf = ({ node, values }) => node ?? values[0];

export const isOnShow = () => shown === state.doc;

function refresh(start = 0) {
  if (!isOnShow()) return outline();
  outline(async ask => {
    if (!state.text) return show([], null);
    const answer = await ask("marks", { text: state.text, doc: shown, start });
    show(answer.marks, answer.table);
  });
}

function show(found, table) {
  marks = found;
  const matches = marks.map(({ node }) => node).filter(Boolean);
  const values = marks.flatMap(each => each.values);
  const outlined = matches.length ? matches : values;
  const unseen = outlined.filter(number => !isInSight(number)).length;
  mark("match", matches);
  mark("value", values);
  const size = values.length && !matches.length ? plural(values.length, "value") : plural(matches.length, "match", "matches");
  byId("page-summary").textContent = [table && size, unseen && `${unseen} not visible`, cutNote].filter(Boolean).join(", ");
  if (wanted) choose(wanted);
  else if (!isPicking) reveal(outlined.find(isInSight));
  emit("page-rows", table);
}

function choose([doc, ordinal]) {
  wanted = null;
  const found = doc === shown && marks.find(each => each.ordinal === ordinal);
  mark("chosen", found ? [nodeOf(found)] : []);
  if (found) reveal(nodeOf(found));
}

on("doc", () => {
  const { doc } = state;
  shown = null;
  outline();
  isPicking = false;
  byId("page-name").replaceChildren(documentName(doc));
  byId("page-summary").textContent = "";
  load(async (ask, signal) => {
    const { nodes, isQuirks, isCut } = await ask("page", { doc });
    const page = await prepare(isQuirks);
    signal.throwIfAborted();
    build(page, nodes);
    listen(page);
    [shown, cutNote] = [doc, isCut ? "only the page's start is shown" : ""];
    byId("page-problem").replaceChildren();
    emit("page-shown");
    refresh();
  });
});
on("row", place => {
  if (place[0] === shown) return choose(place);
  wanted = place;
  openPage(place[0]);
});
// A query made by picking must not scroll the page away from under the pointer.
on("pick", () => ([isPicking, wanted] = [true, null]));
byId("query").addEventListener("input", () => {
  isPicking = false;
  if (isOnShow()) mark("chosen", []);
});
on("query", () => refresh());
on("turn-page-rows", refresh);
