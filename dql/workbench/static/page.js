// The chosen page, with the query's matches outlined.

import { byId, documentName, explanation, number, plural } from "./elements.js";
import { build, clear, mark } from "./frame.js";
import { listen } from "./pointing.js";
import { newestOnly } from "./requests.js";
import { isInSight, openDetails, reveal } from "./sight.js";
import { emit, isOnShow, on, openPage, state } from "./state.js";

let cutNote = "";
let marks = null; // Until those of this query on this page have come.
let isPicking = false;
let isLoading = false;
let wanted = null; // A row or an example that was chosen before its page was ready.

const load = newestOnly(problem => {
  clear();
  finishLoading(null);
  byId("page-problem").replaceChildren(explanation(problem));
});
const outline = newestOnly(() => show([], false)); // The query box explains the mistake.
const find = newestOnly(() => {}); // The page has changed, and is being shown again.

/** Numbers and places mean nothing in a file that has changed, so everything is asked again. */
export function noteVersion(version) {
  if (!isOnShow() || isLoading || version === state.shown.version) return false;
  open();
  emit("corpus-changed");
  return true;
}

function refresh() {
  outline(async ask => {
    if (!isOnShow()) return;
    if (!state.text) return show([], false);
    const answer = await ask("marks", { text: state.text, doc: state.doc });
    if (!noteVersion(answer.version)) show(answer.marks, true);
  });
}

function unmark() {
  outline();
  marks = null;
  for (const kind of ["match", "value", "failing"]) mark(kind, []);
  byId("page-summary").textContent = "";
}

function show(found, hasRun) {
  marks = found;
  const matches = marks.map(({ node }) => node).filter(Boolean);
  const values = marks.flatMap(each => each.values).filter(Boolean);
  const outlined = matches.length ? matches : values;
  const failing = marks.filter(({ holds }) => holds === false).flatMap(each => each.node ?? each.values);
  mark("match", matches);
  mark("failing", failing);
  mark("value", values);
  openDetails([...matches, ...values]);
  if (wanted?.place) chooseRow();
  else if (!isPicking) reveal(failing[0] ?? outlined.find(isInSight) ?? outlined[0]);
  const unseen = outlined.filter(number => !isInSight(number)).length;
  const size = values.length && !matches.length ? `${number(values.length)} outlined` : plural(matches.length, "match", "matches");
  byId("page-summary").textContent = [hasRun && size, unseen && `${unseen} not visible`, cutNote].filter(Boolean).join(", ");
}

function choose(number) {
  mark("chosen", [number]);
  reveal(number);
}

function chooseRow() {
  const { place: [doc, ordinal, value], version } = wanted;
  wanted = null;
  if (doc !== state.doc) return;
  if (version !== state.shown.version) return emit("corpus-changed");
  const found = marks.find(each => each.ordinal === ordinal);
  choose(found && (value === undefined ? found.node : found.values[value]));
}

function choosePath() {
  const { doc, path } = wanted;
  wanted = null;
  isPicking = true;
  if (doc === state.doc) find(async ask => choose((await ask("numbers", { ...state.shown, paths: [path] })).numbers[0]));
}

function finishLoading(shown) {
  [state.shown, isLoading] = [shown, false];
  byId("stage").ariaBusy = false;
  byId("page-name").replaceChildren(documentName(state.doc));
}

/** The last page stays, with its name, until the next is ready to take its place. */
function open() {
  const { doc } = state;
  unmark();
  find();
  [isPicking, isLoading] = [false, true];
  byId("stage").ariaBusy = true;
  load(async (ask, signal) => {
    const { nodes, isQuirks, isCut, version } = await ask("page", { doc });
    listen(await build(nodes, isQuirks, signal));
    finishLoading({ doc, version });
    cutNote = isCut ? "only the page's start is shown" : "";
    byId("page-problem").replaceChildren();
    emit("page-shown");
    if (wanted?.path) choosePath();
    refresh();
  });
}

on("doc", open);
on("row", row => {
  wanted = row;
  if (row.place[0] !== state.doc) openPage(row.place[0]);
  else if (marks) chooseRow();
});
on("example", example => {
  wanted = example;
  if (example.doc !== state.doc) openPage(example.doc);
  else if (example.path && !isLoading) choosePath();
});
// A query made by picking must not scroll the page away from under the pointer.
on("pick", () => ([isPicking, wanted] = [true, null]));
on("typed", () => {
  isPicking = false;
  mark("chosen", []);
});
on("stale", () => {
  if (wanted?.place) wanted = null;
  unmark();
});
on("query", () => isLoading || refresh());
