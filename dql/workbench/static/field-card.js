// One field of the Record tool: its name, its value on this page, its examples, and what else it could take.

import { exampleRow, lessonParts, offerCard } from "./cards.js";
import { button, element, explanation, muted } from "./elements.js";
import { fieldOf, remove, rename, teachField, withdraw } from "./fields.js";
import { state } from "./state.js";
import { work } from "./work.js";

/** The box shows this until someone types in it. Its default value tells whether they have. */
function fill(box, value) {
  const isEdited = box.value !== box.defaultValue && box === document.activeElement;
  box.defaultValue = value;
  if (!isEdited) box.value = value;
}

export class FieldCard {
  /** `actions` has `correct`, `open` and `take`, which concern the other fields too. */
  constructor(key, actions) {
    Object.assign(this, { key, actions });
    this.nameBox = element("input", { className: "field-name", ariaLabel: "Name", onchange: () => this.#rename() });
    this.valueBox = element("input", { ariaLabel: "Value on this page", onchange: () => this.#retype() });
    this.corrector = button("Correct", () => actions.correct(key), { title: "Then click the right value in the page" });
    this.mistake = element("div", { className: "wide", role: "alert" });
    this.lesson = element("div", { className: "wide cards lesson" });
    this.examples = element("div", { className: "wide examples" });
    this.opener = button("", () => actions.open(key), { className: "wide opener" });
    this.offers = element("div", { className: "wide cards offers" });
    const boxes = [this.nameBox, button("Remove", () => remove(key)), this.valueBox, this.corrector];
    const parts = [this.mistake, this.lesson, this.examples, this.opener, this.offers];
    this.card = element("div", { className: "card field" }, ...boxes, ...parts);
  }

  complain(problem) {
    this.mistake.replaceChildren(...(problem ? [explanation(problem)] : []));
  }

  /** `value` is what the query gives on this page, or undefined until that is known. */
  draw({ value, isCorrecting, isOpen, offers }) {
    const field = fieldOf(this.key);
    if (!this.isMisnamed) fill(this.nameBox, field.name);
    fill(this.valueBox, value ?? "");
    this.valueBox.placeholder = value === undefined ? "…" : work.record.repeats ? "none in the first item" : "none on this page";
    this.valueBox.readOnly = field.examples.some(example => Array.isArray(example.value));
    this.corrector.ariaPressed = isCorrecting;
    this.opener.textContent = `Takes: ${field.kind}`;
    this.opener.ariaExpanded = isOpen;
    this.opener.hidden = !field.examples.some(example => example.path);
    // A part is made anew only if it has changed, so that a click that has begun on it is not lost.
    const drawn = this.drawn ?? {};
    const isEdited = Boolean(field.lesson?.expression) && !work.texts.record?.includes(field.lesson.expression);
    if (field.lesson !== drawn.lesson || isEdited !== drawn.isEdited) {
      this.lesson.replaceChildren(...(isEdited ? [muted("Changed by hand in the query.")] : lessonParts(field.lesson)));
    }
    if (field.examples !== drawn.examples) {
      this.examples.replaceChildren(...field.examples.map((each, index) => exampleRow(each, () => withdraw(this.key, index))));
    }
    if (offers !== drawn.offers || isOpen !== drawn.isOpen) this.offers.replaceChildren(...(isOpen ? this.#offerCards(offers) : []));
    for (const card of this.offers.querySelectorAll("button")) card.ariaPressed = card.value === field.kind;
    this.drawn = { ...field, offers, isOpen, isEdited };
  }

  #offerCards(offers) {
    if (!offers) return [muted("Trying other values on the corpus…")];
    return offers.map(offer => offerCard(offer, { value: offer.kind, onclick: () => this.actions.take(this.key, offer) }));
  }

  #rename() {
    this.isMisnamed = false;
    const message = rename(this.key, this.nameBox.value.trim());
    this.isMisnamed = this.nameBox.ariaInvalid = Boolean(message);
    this.complain(message && { message });
  }

  /** A part of what was clicked on this page is looked for in that same node. */
  #retype() {
    if (this.valueBox.value === this.valueBox.defaultValue) return;
    const text = this.valueBox.value.trim();
    const here = fieldOf(this.key).examples.findLast(({ doc, value }) => doc === state.doc && value?.text?.includes(text));
    this.valueBox.defaultValue = this.valueBox.value;
    teachField(this.key, text && here ? { ...here, value: { ...here.value, text }, shown: text } : { doc: state.doc, value: text || null, shown: text || null });
  }
}
