// The query box. It runs what is typed, and says how that went.

import { byId, element, explanation, muted, number, plural } from "./elements.js";
import { newestOnly } from "./requests.js";
import { emit, on, state } from "./state.js";
import { change, queryText, withText, work } from "./work.js";

const PAUSE = 180;
const box = byId("query");
const bar = byId("progress");
let due = ""; // The text that runs, or will after the pause.
let timer;
let counting = Promise.resolve();

const run = newestOnly(problem => {
  report(problem);
  finish(null, []);
  emit("rows", null);
});
const turnRows = newestOnly(report);

export const isRunning = () => !bar.hidden;

export function report(problem) {
  byId("problem").replaceChildren(...(problem ? [explanation(problem)] : []));
  box.ariaInvalid = Boolean(problem?.place);
}

export function showProgress(progress) {
  if (!isRunning() || !progress?.total) return;
  bar.value = progress.done / progress.total;
  byId("status").replaceChildren(muted(`Running… ${plural(progress.documents, "document")} read`));
}

/** From here until its answers come, nothing on show belongs to the query in the box. */
function schedule(pause) {
  due = queryText().trim();
  run();
  turnRows();
  emit("stale");
  bar.hidden = !due;
  bar.removeAttribute("value");
  byId("status").replaceChildren(muted(due && "Running…"));
  clearTimeout(timer);
  timer = setTimeout(start, pause);
}

function start() {
  const text = (state.text = due);
  report(null);
  emit("query");
  counting = run(async ask => {
    if (!text) {
      finish(null, []);
      emit("rows", null);
      return ask("stop");
    }
    // The first rows need only the first pages, so they come before the counts.
    const table = await ask("rows", { text, start: 0 });
    emit("rows", table);
    const spread = await ask("spread", { text });
    finish(spread, summary(spread, new Set([...table.notes, ...spread.notes])));
  });
}

function finish(spread, status) {
  bar.hidden = true;
  byId("status").replaceChildren(...status);
  emit("spread", spread);
}

function summary({ unit, total, documents, verdict }, notes) {
  const found = number(documents.filter(({ count }) => count).length);
  const size = plural(total, unit === "values" ? "value" : "match", unit);
  const headline = verdict
    ? element("strong", { className: verdict.status }, `${verdict.status.toUpperCase()}: ${verdict.headline}`)
    : `${size} in ${found} of ${plural(documents.length, "document")}`;
  const gap = notes.size > 2 ? "\n" : "  ·  ";
  return [headline, ...[...notes].map(note => muted(gap + note))];
}

on("work", () => {
  const isTyped = box.value === queryText();
  if (!isTyped) box.value = queryText();
  if (queryText().trim() !== due) schedule(isTyped ? PAUSE : 0);
});
on("corpus-changed", () => schedule(0));
on("turn-rows", start =>
  turnRows(async ask => {
    await counting; // Asking sooner would cancel it.
    emit("rows", await ask("rows", { text: state.text, start }));
  }),
);
on("typed", text => change(withText(work.tool, text), "typing"));

box.oninput = () => emit("typed", box.value);
box.onkeydown = event => event.key === "Enter" && (event.ctrlKey || event.metaKey) ? schedule(0) : undefined;
