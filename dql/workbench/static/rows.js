// The result table, for the corpus or for the page on show.

import { byId, documentName, element, muted, number } from "./elements.js";
import { newestOnly } from "./requests.js";
import { emit, on, state } from "./state.js";
import { work } from "./work.js";

// Each is undefined while it is awaited, and null where there is none.
const tables = { corpus: null, page: null };
const thisPage = byId("this-page");
const current = () => (thisPage.checked ? tables.page : tables.corpus);
let isQueryStale = false;
let isPageAsked = false;

const filter = newestOnly(() => setPageRows(null)); // The query box explains the mistake.

function draw() {
  const isStale = current() === undefined;
  byId("rows").inert = isStale;
  byId("results").classList.toggle("stale", isStale);
  if (tables.corpus !== undefined) byId("results").hidden = !tables.corpus;
  const { columns = [], rows = [], start = 0, previous = null, next = null, notes = [] } = current() ?? {};
  byId("previous-rows").disabled = previous === null;
  byId("next-rows").disabled = next === null;
  const range = `${number(start + 1)}–${number(start + rows.length)}${next === null ? "" : ", and more"}`;
  const none = (thisPage.checked && notes.at(-1)) || "no rows";
  byId("row-range").textContent = isStale ? "out of date" : rows.length ? range : none;
  if (isStale) return;
  const heading = element("tr", {}, ...columns.map(name => element("th", {}, name)));
  const body = rows.map((row, index) => rowOf(row, current(), index));
  byId("rows").replaceChildren(element("thead", {}, heading), element("tbody", {}, ...body));
  byId("rows").parentElement.scrollTop = 0;
}

function rowOf({ cells, place }, { columns, versions }, index) {
  const cellOf = (text, column) => {
    if (text === null) return element("td", {}, muted("NULL"));
    return columns[column] === "doc" ? element("td", { className: "name" }, documentName(text)) : element("td", { title: text }, text);
  };
  const row = element("tr", { tabIndex: index ? -1 : 0, className: place ? "placed" : "" }, ...cells.map(cellOf));
  row.onclick = () => place && emit("row", { place, version: versions[place[0]] });
  row.onkeydown = event => {
    const target = { ArrowUp: row.previousSibling, ArrowDown: row.nextSibling, Enter: row }[event.key];
    if (!target) return;
    event.preventDefault();
    target.focus();
    target.click();
  };
  return row;
}

function setPageRows(table) {
  tables.page = table;
  emit("page-rows", table);
  if (thisPage.checked) draw();
}

function forgetPageRows() {
  filter();
  isPageAsked = false;
  setPageRows(undefined);
}

/** The Record tool shows them too, beside its fields. */
function askPageRows() {
  if (isQueryStale || isPageAsked || !state.doc || !(thisPage.checked || work.tool === "record")) return;
  isPageAsked = true;
  turnPageRows(0);
}

const turnPageRows = start =>
  filter(async ask => setPageRows(state.text ? await ask("page_rows", { text: state.text, doc: state.doc, start }) : null));

const turn = start => (thisPage.checked ? turnPageRows(start) : emit("turn-rows", start));

on("stale", () => {
  [isQueryStale, tables.corpus] = [true, undefined];
  forgetPageRows();
  draw();
});
on("query", () => {
  isQueryStale = false;
  askPageRows();
});
on("doc", () => {
  forgetPageRows();
  askPageRows();
});
on("rows", table => {
  tables.corpus = table;
  draw();
});
on("this-page", () => {
  askPageRows();
  draw();
});
on("work", askPageRows);
byId("previous-rows").onclick = () => turn(current().previous);
byId("next-rows").onclick = () => turn(current().next);
