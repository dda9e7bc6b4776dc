// What is on show, and how the parts hear of changes.

/** `text` is the query that runs. `doc` is the page that is wanted, and `shown` the one in the frame, with its version. */
export const state = { text: "", doc: null, shown: null };

const events = new EventTarget();

export const on = (name, listener) => events.addEventListener(name, event => listener(event.detail));

export const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export const isOnShow = () => state.shown?.doc === state.doc;

export function openPage(doc) {
  if (doc === state.doc) return;
  state.doc = doc;
  emit("doc");
}
