// The result table, for the corpus or for the page on show.

import { byId, documentName, element, muted, number } from "./elements.js";
import { emit, on } from "./state.js";

const tables = { corpus: null, page: null };
const thisPage = byId("this-page");
const current = () => (thisPage.checked ? tables.page : tables.corpus);

function draw() {
  const { columns = [], rows = [], start = 0, previous = null, next = null } = current() ?? {};
  const heading = element("tr", {}, ...columns.map(name => element("th", {}, name)));
  const body = rows.map((row, index) => rowOf(row, columns, index));
  byId("results").hidden = !tables.corpus;
  byId("rows").replaceChildren(element("thead", {}, heading), element("tbody", {}, ...body));
  byId("rows").parentElement.scrollTop = 0;
  const range = `${number(start + 1)}–${number(start + rows.length)}${next === null ? "" : ", and more"}`;
  byId("row-range").textContent = rows.length ? range : "no rows";
  byId("previous-rows").disabled = previous === null;
  byId("next-rows").disabled = next === null;
}

function rowOf({ cells, place }, columns, index) {
  const cellOf = (text, column) => {
    if (text === null) return element("td", {}, muted("NULL"));
    return columns[column] === "doc" ? element("td", { className: "name" }, documentName(text)) : element("td", { title: text }, text);
  };
  const row = element("tr", { tabIndex: index ? -1 : 0 }, ...cells.map(cellOf));
  row.onclick = () => place && emit("row", place);
  row.onkeydown = event => {
    const target = { ArrowUp: row.previousSibling, ArrowDown: row.nextSibling, Enter: row }[event.key];
    if (!target) return;
    event.preventDefault();
    target.focus();
    target.click();
  };
  return row;
}

const turn = start => emit(thisPage.checked ? "turn-page-rows" : "turn-rows", start);

on("rows", table => {
  tables.corpus = table;
  draw();
});
on("page-rows", table => {
  tables.page = table;
  if (thisPage.checked) draw();
});
thisPage.onchange = draw;
byId("previous-rows").onclick = () => turn(current().previous);
byId("next-rows").onclick = () => turn(current().next);
