// What the parts share, and how they hear of changes.

export const state = { text: "", doc: null };

const events = new EventTarget();

export const on = (name, listener) => events.addEventListener(name, event => listener(event.detail));

export const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export function openPage(doc) {
  if (doc === state.doc) return;
  state.doc = doc;
  emit("doc");
}
