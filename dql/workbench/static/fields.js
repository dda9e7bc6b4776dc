// The Record tool's fields, and the changes that can be made to them. Each is one step to undo.

import { change, work } from "./work.js";

export const fieldOf = key => work.record.fields.find(field => field.key === key);

/** A field with no lesson is learnt again, even from the same examples. */
function setFields(fields, parts = {}) {
  const learntFrom = fields.every(field => field.lesson) ? work.record.learntFrom : "";
  change({ record: { ...work.record, fields, learntFrom, ...parts } });
}

const update = (key, parts) => setFields(work.record.fields.map(field => (field.key === key ? { ...field, ...parts } : field)));

const isTaken = (name, key) => work.record.fields.some(field => field.key !== key && field.name.toLowerCase() === name.toLowerCase());

function freeName(stem, key) {
  let name = stem;
  for (let serial = 2; isTaken(name, key); serial++) name = `${stem}_${serial}`;
  return name;
}

/** `source` has the page and the paths that were clicked, from which other offers can be had. */
export const exampleOf = (source, { value, shown }) => ({ ...source, value, shown });

export function add(source, offer) {
  const key = crypto.randomUUID();
  const field = { key, name: freeName(offer.name), kind: offer.kind, examples: [exampleOf(source, offer)], lesson: null };
  setFields([...work.record.fields, field]);
  return key;
}

export const remove = key => setFields(work.record.fields.filter(field => field.key !== key));

/** Gives what is wrong with the name, if anything. */
export function rename(key, name) {
  if (!name) return "a field needs a name";
  if (name.toLowerCase() === "doc") return "doc is the column of the page's name";
  if (isTaken(name, key)) return "another field has this name";
  if (name !== fieldOf(key).name) update(key, { name, isNamed: true });
}

/** A page has one value for a field, unless it has a row for each item. */
export function teachField(key, example) {
  const isReplaced = other => other.doc === example.doc && (!work.record.repeats || other.path === example.path);
  update(key, { examples: [...fieldOf(key).examples.filter(other => !isReplaced(other)), example], lesson: null });
}

export function withdraw(key, index) {
  const examples = fieldOf(key).examples.toSpliced(index, 1);
  if (examples.length) update(key, { examples, lesson: null });
  else remove(key);
}

export function takeAs(key, { kind, name }, examples) {
  update(key, { kind, examples, lesson: null, ...(fieldOf(key).isNamed ? {} : { name: freeName(name, key) }) });
}

export const setRepeats = repeats => setFields(work.record.fields.map(field => ({ ...field, lesson: null })), { repeats });
