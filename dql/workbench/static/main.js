// Starts the parts, hands keys and picks to the right one, and watches the server.

import { showCorpus, stepPage } from "./documents.js";
import { byId } from "./elements.js";
import * as essence from "./essence.js";
import "./exports.js";
import { noteVersion } from "./page.js";
import "./panes.js";
import { isRunning, report, showProgress } from "./query.js";
import * as record from "./record.js";
import { ask } from "./requests.js";
import "./rows.js";
import * as selectors from "./selectors.js";
import { emit, isOnShow, on, openPage, state } from "./state.js";
import { amend, canRedo, canUndo, catchUp, queryText, redo, restore, saveSoon, undo, view, work } from "./work.js";

const tools = { selectors, essence, record };
const radios = document.querySelectorAll("[name=tool]");
let picking; // A pick becomes a step only once the server has answered.

const undoLast = () => Promise.resolve(picking).then(undo);

function key(event) {
  const action = !event.defaultPrevented && !event.altKey && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionFor({ key, target, ctrlKey, metaKey, shiftKey }) {
  const isTyping = target.ownerDocument === document && target.matches("textarea, input:not([type=checkbox], [type=radio])");
  if (ctrlKey || metaKey) {
    // A box with an edit that is not yet part of the work undoes that by itself.
    if (isTyping && target.id !== "query" && target.value !== target.defaultValue) return null;
    return { z: shiftKey ? redo : undoLast, y: redo }[key.toLowerCase()];
  }
  if (key === "Escape") return () => record.cancel() || (target.id === "query" && byId("documents").focus());
  if (isTyping || target.type === "radio") return null;
  return { ArrowLeft: () => stepPage(-1), ArrowRight: () => stepPage(1), "/": () => byId("query").focus() }[key];
}

async function watch() {
  for (let turn = 0; ; turn++) {
    await new Promise(resolve => setTimeout(resolve, 250));
    if (document.hidden || (turn % 4 && !isRunning())) continue;
    const { shown } = state;
    const status = await ask("status", { doc: shown?.doc ?? "" }).catch(() => null);
    if (!status) continue;
    byId("indexing").hidden = !status.isIndexing;
    showProgress(status.progress);
    await catchUp(status.workTime).catch(() => {});
    if (shown === state.shown) noteVersion(status.version);
  }
}

async function start() {
  const { use, names, work: kept } = await ask("corpus");
  const typed = byId("query").value;
  byId("use").textContent = `${use};`;
  showCorpus(names);
  restore(kept);
  if (typed) emit("typed", typed);
  const doc = [history.state?.doc, view.doc].find(each => names.includes(each)) ?? names[0];
  history.replaceState({ doc }, "");
  openPage(doc);
  await watch();
}

on("doc", () => {
  view.doc = state.doc;
  saveSoon();
  try {
    if (history.state?.doc !== state.doc) history.pushState({ doc: state.doc }, "");
  } catch {} // Firefox refuses while an arrow key is held down.
});
onpopstate = event => event.state && openPage(event.state.doc);

on("work", () => {
  for (const radio of radios) byId(radio.value).hidden = !(radio.checked = radio.value === work.tool);
  byId("undo").disabled = !canUndo();
  byId("redo").disabled = !canRedo();
});
byId("tools").onchange = ({ target }) => amend({ tool: target.value, carried: queryText() });
byId("undo").onclick = undoLast;
byId("redo").onclick = redo;
document.onkeydown = key;
on("key", key);
on("pick", picked => isOnShow() && (picking = tools[work.tool].pick({ ...state.shown, ...picked })));
start().catch(report);
