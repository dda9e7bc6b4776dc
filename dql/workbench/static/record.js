// The Record tool: named values, and corrections on other pages, from which a query is learnt.

import { byId, element, explanation } from "./elements.js";
import { learner } from "./lesson.js";
import { ask } from "./requests.js";
import { on, state } from "./state.js";

const learn = learner(byId("record-lesson"));
const fields = new Set();
let correcting = null; // The field that the next click in the page is for.
let extracted = new Map(); // What the query gives on this page, by column.

class Field {
  examples = new Map(); // By page. Null says that the page has no such value.

  constructor() {
    const names = [...fields].map(field => field.name);
    let serial = fields.size + 1;
    while (names.includes(`field${serial}`)) serial++;
    this.name = `field${serial}`;
    this.nameBox = element("input", { className: "field-name", ariaLabel: "Name", value: this.name });
    this.nameBox.onchange = () => this.#rename(this.nameBox.value.trim());
    this.valueBox = element("input", { ariaLabel: "Value on this page", placeholder: "none on this page" });
    this.valueBox.onchange = () => this.teach(state.doc, this.valueBox.value.trim());
    this.corrector = element("button", { title: "Then click the right value in the page" }, "Correct");
    this.corrector.onclick = () => {
      correcting = correcting === this ? null : this;
      draw();
    };
    const remover = element("button", { onclick: () => this.#remove() }, "Remove");
    this.card = element("div", { className: "card field" }, this.nameBox, remover, this.valueBox, this.corrector);
    fields.add(this);
    byId("fields").append(this.card);
  }

  teach(doc, value) {
    this.examples.set(doc, value || null);
    update();
  }

  draw() {
    const isTaught = this.examples.has(state.doc);
    this.corrector.ariaPressed = correcting === this;
    this.valueBox.classList.toggle("taught", isTaught);
    if (document.activeElement !== this.valueBox) {
      this.valueBox.value = (isTaught ? this.examples.get(state.doc) : extracted.get(this.name)) ?? "";
    }
  }

  #rename(name) {
    const isTaken = [...fields].some(field => field !== this && field.name === name);
    this.nameBox.setCustomValidity(!name ? "A field needs a name." : isTaken ? "Another field has this name." : "");
    if (!this.nameBox.reportValidity()) return;
    this.name = name;
    update();
  }

  #remove() {
    fields.delete(this);
    this.card.remove();
    correcting = null;
    update();
  }
}

export async function pick({ element: number }) {
  const { doc } = state;
  try {
    const { text } = await ask("node", { doc, number });
    if (!text) throw new Error("that element has no text");
    const field = correcting ?? new Field();
    if (!correcting) field.nameBox.select();
    correcting = null;
    field.teach(doc, text);
  } catch (problem) {
    byId("record-lesson").replaceChildren(explanation(problem));
  }
}

function update() {
  const examples = Object.create(null);
  for (const field of fields) {
    for (const [doc, value] of field.examples) examples[doc] = { ...examples[doc], [field.name]: value };
  }
  draw();
  learn(fields.size ? ask => ask("record", { examples, repeats: byId("repeats").checked }) : null);
}

const draw = () => fields.forEach(field => field.draw());

on("page-rows", table => {
  extracted = new Map(table?.columns.map((name, column) => [name, table.rows[0]?.cells[column]]));
  draw();
});
byId("repeats").onchange = () => fields.size && update();
