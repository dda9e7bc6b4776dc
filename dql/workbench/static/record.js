// The Record tool: named values, and corrections on other pages, from which a query is learnt.

import { byId, explanation } from "./elements.js";
import { FieldCard } from "./field-card.js";
import { add, exampleOf, fieldOf, setRepeats, takeAs, teachField } from "./fields.js";
import { mark } from "./frame.js";
import { ask, newestOnly } from "./requests.js";
import { isOnShow, on, state } from "./state.js";
import { teach } from "./teaching.js";
import { work } from "./work.js";

const TEXTS = ["without label", "text", "text node"];
const DATES = ["date, day first", "date, month first"];
const cards = new Map();
let correcting = null; // The key of the field that the next click in the page is for.
let opened = null; // That of the field whose offers are shown.
let offered = {}; // What those were asked for, and once they have come, the offers.
let values; // What the query gives on this page, by column.

const complain = (key, problem) =>
  cards.has(key) ? cards.get(key).complain(problem) : byId("record-problem").replaceChildren(explanation(problem));
const askOffers = newestOnly(problem => complain(opened, problem));
const outline = newestOnly(() => {}); // The page has changed, and is being shown again.

const sourceOf = ({ doc, path, textPath }) => ({ doc, path, textPath });
const rows = () => ({ where: work.record.repeats ? work.record.written[1] : "" });
const withRows = example => ({ ...sourceOf(example), ...rows() });

/** A correction takes from its node what the field takes, though a label may be there or not. */
function sameKind(offers, kind) {
  const isAlike = other => (TEXTS.includes(kind) ? TEXTS.includes(other) : other === kind.replace("more like", "all of"));
  const dates = offers.filter(offer => (kind === "date" ? DATES.includes(offer.kind) : DATES.includes(kind) && offer.kind === "date"));
  return offers.find(offer => offer.kind === kind) ?? (dates.length === 1 ? dates[0] : offers.find(offer => isAlike(offer.kind)));
}

export async function pick(picked) {
  const key = correcting;
  try {
    const { path, text, offers } = await ask("node", { ...picked, ...rows() });
    const source = { doc: picked.doc, path, textPath: text?.path ?? "" };
    const field = fieldOf(key);
    const offer = field ? sameKind(offers, field.kind) : offers[0];
    if (!offer) throw new Error(`that element has no ${field?.kind ?? "text or attribute"}`);
    correcting = null;
    if (field) {
      cards.get(key).complain(null);
      return teachField(key, exampleOf(source, offer));
    }
    opened = add(source, offer);
    draw();
    cards.get(opened).card.scrollIntoView({ block: "start" });
    cards.get(opened).nameBox.select();
  } catch (problem) {
    complain(key, problem);
  }
}

/** Says whether there was a correction to cancel. */
export function cancel() {
  const wasCorrecting = correcting !== null;
  cards.get(correcting)?.complain(null);
  correcting = null;
  draw();
  return wasCorrecting;
}

const actions = {
  correct(key) {
    correcting = correcting === key ? null : key;
    draw();
  },
  open(key) {
    opened = opened === key ? null : key;
    draw();
  },
  /** Every clicked example is taken in the new way. A typed value was of the old kind, and goes. */
  async take(key, offer) {
    const { kind, examples: old } = fieldOf(key);
    if (offer.kind === kind) return;
    try {
      const examples = [];
      for (const example of old) {
        const isOffered = JSON.stringify(withRows(example)) === offered.asked;
        const same = isOffered ? offer : example.path && sameKind((await ask("offers", withRows(example))).offers, offer.kind);
        if (same || example.value === null) examples.push(same ? exampleOf(sourceOf(example), same) : example);
      }
      if (fieldOf(key)?.examples === old) takeAs(key, offer, examples);
    } catch (problem) {
      complain(key, problem);
    }
  },
};

/** They wait for the field's own lesson, which is wanted first and may find the rows. */
function refreshOffers() {
  const field = fieldOf(opened);
  const example = field?.examples.findLast(each => each.path);
  const asked = example && JSON.stringify(withRows(example));
  if (asked === offered.asked) return;
  offered = {};
  if (!example || !field.lesson) return askOffers();
  offered = { asked };
  askOffers(async ask => {
    offered = { asked, offers: (await ask("offers", withRows(example))).offers };
    draw();
  });
}

function draw() {
  const { fields, repeats } = work.record;
  if (work.tool !== "record" || !fieldOf(correcting)) correcting = null;
  byId("repeats").checked = repeats;
  document.body.classList.toggle("correcting", correcting !== null);
  for (const [key, { card }] of cards) if (!fieldOf(key) && cards.delete(key)) card.remove();
  refreshOffers();
  fields.forEach(({ key, name }, index) => {
    if (!cards.has(key)) {
      cards.set(key, new FieldCard(key, actions));
      byId("fields").insertBefore(cards.get(key).card, byId("fields").children[index] ?? null);
    }
    const isOpen = key === opened;
    cards.get(key).draw({ value: values && (values.get(name) ?? null), isCorrecting: key === correcting, isOpen, offers: isOpen && offered.offers });
  });
}

function markExamples() {
  if (work.tool !== "record" || !isOnShow()) return outline(() => work.tool === "selectors" && mark("ticked", []));
  const here = work.record.fields.flatMap(field => field.examples).filter(({ doc }) => doc === state.doc);
  const paths = here.flatMap(({ value }) => value).map(value => value?.node).filter(Boolean);
  outline(async ask => mark("ticked", paths.length ? (await ask("numbers", { ...state.shown, paths })).numbers : []));
}

const given = ({ key, name, examples }) => [key, name, examples.map(({ doc, value }) => [doc, value])];

teach(
  "record",
  byId("record-problem"),
  () => (work.record.fields.length ? [work.record.repeats, work.record.fields.map(given)] : null),
  async (ask, query) => {
    const fields = work.record.fields.map(field => [...given(field), !field.lesson, Boolean(field.lesson?.problem || field.lesson?.isOfPage)]);
    const answer = await ask("record", { ...query, fields, repeats: work.record.repeats });
    return [answer, { fields: work.record.fields.map(field => ({ ...field, lesson: answer.lessons[field.key] ?? field.lesson })) }];
  },
);
on("work", draw);
on("work", markExamples);
on("page-shown", markExamples);
on("page-rows", table => {
  values = table === undefined ? table : new Map(table?.columns.map((name, column) => [name, table.rows[0]?.cells[column]]));
  draw();
});
byId("repeats").onchange = ({ target }) => setRepeats(target.checked);
