// All that the user has made. It can be undone and redone, and outlives a reload.

import { ask, send } from "./requests.js";
import { emit } from "./state.js";

const MOST_STEPS = 100;
const KEY = `dql ${location.pathname}`;
const NOTHING_WRITTEN = [{}, ""];

/** It is replaced, never changed, so each earlier one is a step to go back to. */
export let work = {
  tool: "selectors",
  texts: {}, // Each tool's query.
  carried: "", // What a tool shows until it has a query of its own.
  record: { fields: [], repeats: false, written: NOTHING_WRITTEN, learntFrom: null },
  essence: { ticks: {}, written: NOTHING_WRITTEN, learntFrom: null, lesson: {}, subtrees: {} },
};
/** How things are laid out, which is kept but is no step. */
export const view = { doc: null, sizes: {}, switches: { styles: true } };

let past = [];
let future = [];
let lastStep = {};
let time = 0; // Of the user's last step, which decides between tabs.
let timer;

export const queryText = () => work.texts[work.tool] ?? work.carried;
export const withText = (tool, text) => ({ texts: { ...work.texts, [tool]: text } });
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

/** Changes of one `run`, such as typing, are one step until there is a pause. */
export function change(parts, run = null) {
  if (!run || run !== lastStep.run || Date.now() - lastStep.time > 1000) past = [...past, work].slice(-MOST_STEPS);
  lastStep = { run, time: (time = Date.now()) };
  future = [];
  amend(parts);
}

/** For what follows from the last step, such as the query that was learnt from it. */
export function amend(parts) {
  work = { ...work, ...parts };
  saveSoon();
  emit("work");
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

function travel(from, to) {
  if (!from.length) return;
  to.push(work);
  [lastStep, time] = [{}, Date.now()];
  amend(from.pop());
}

/** What was done later in another tab becomes a step in this one. */
export async function catchUp(workTime) {
  if (workTime <= time) return;
  const { work: kept } = await ask("corpus");
  if (!(kept?.time > time)) return;
  past = [...past, work].slice(-MOST_STEPS);
  [lastStep, time] = [{}, kept.time];
  amend(kept.work);
}

export function saveSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    saveInTab();
    send("keep", { work: { work, view, time }, time }).catch(() => {}); // The next query says that the server has gone.
  }, 300);
}

function saveInTab() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ work, view, time, past, future }));
  } catch {
    sessionStorage.removeItem(KEY); // It is full, and the server's copy serves.
  }
}

/** The tab's own work, or else what another tab last left with the server. */
export function restore(kept) {
  const saved = JSON.parse(sessionStorage.getItem(KEY)) ?? kept;
  if (saved) {
    ({ work, time, past = [], future = [] } = saved);
    Object.assign(view, saved.view);
  }
  addEventListener("pagehide", () => {
    document.activeElement?.onchange?.(); // A name that is half typed.
    saveInTab();
  });
  emit("view");
  emit("work");
}
