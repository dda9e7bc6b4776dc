// The query box. It runs what is typed, and says how that went.

import { byId, element, explanation, muted, plural } from "./elements.js";
import { newestOnly } from "./requests.js";
import { emit, on, state } from "./state.js";

const PAUSE = 180;
const box = byId("query");
let timer;
let counting = Promise.resolve();

const run = newestOnly(problem => {
  report(problem);
  emit("spread", null);
  emit("rows", null);
});
const turnRows = newestOnly(report);

export function report(problem) {
  byId("problem").replaceChildren(...(problem ? [explanation(problem)] : []));
  box.ariaInvalid = Boolean(problem?.place);
}

export function setQuery(text) {
  box.value = text;
  fit();
  start();
}

function fit() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight + 2}px`;
}

function start() {
  clearTimeout(timer);
  const text = (state.text = box.value.trim());
  report(null);
  turnRows();
  emit("query");
  byId("status").replaceChildren(muted(text && "Running…"));
  counting = run(async ask => {
    if (!text) {
      emit("spread", null);
      emit("rows", null);
      return ask("stop");
    }
    // The first rows need only the first pages, so they come before the counts.
    const table = await ask("rows", { text, start: 0 });
    emit("rows", table);
    const spread = await ask("spread", { text });
    summarise(spread, new Set([...table.notes, ...spread.notes]));
    emit("spread", spread);
  });
}

function summarise({ unit, total, documents, verdict }, notes) {
  const found = documents.filter(({ count }) => count).length.toLocaleString("en");
  const size = plural(total, unit === "values" ? "value" : "match", unit);
  const summary = verdict
    ? element("strong", { className: verdict.status }, `${verdict.status.toUpperCase()}: ${verdict.headline}`)
    : `${size} in ${found} of ${plural(documents.length, "document")}`;
  const gap = notes.size > 2 ? "\n" : "  ·  ";
  byId("status").replaceChildren(summary, ...[...notes].map(note => muted(gap + note)));
}

on("turn-rows", start =>
  turnRows(async ask => {
    await counting; // Asking sooner would cancel it.
    emit("rows", await ask("rows", { text: state.text, start }));
  }),
);

box.oninput = () => {
  fit();
  clearTimeout(timer);
  timer = setTimeout(start, PAUSE);
};
box.onkeydown = event => {
  if (event.key === "Escape") byId("documents").focus();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) start();
};
