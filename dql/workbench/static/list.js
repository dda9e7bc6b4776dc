// A list box that holds only the rows in sight, so that its length costs nothing.

import { element } from "./elements.js";

const ROW = 26;

export class List {
  items = [];
  cursor = 0;

  /** With `followsCursor`, moving to a row chooses it. Otherwise Space or Enter does. */
  constructor(box, { render, isSelected, choose, followsCursor = false }) {
    Object.assign(this, { box, render, isSelected, choose, followsCursor, rows: element("div") });
    Object.assign(box, { role: "listbox", tabIndex: 0, onscroll: () => this.draw() });
    box.append(this.rows);
    box.onkeydown = event => this.#key(event);
    new ResizeObserver(() => this.draw()).observe(box);
  }

  show(items) {
    this.items = items;
    this.cursor = this.box.scrollTop = 0;
    this.draw();
  }

  moveTo(index) {
    const { box } = this;
    this.cursor = Math.max(0, Math.min(this.items.length - 1, index));
    box.scrollTop = Math.min(this.cursor * ROW, Math.max(box.scrollTop, (this.cursor + 1) * ROW - box.clientHeight));
    this.draw();
  }

  draw() {
    const first = Math.floor(this.box.scrollTop / ROW);
    const inSight = this.items.slice(first, first + Math.ceil(this.box.clientHeight / ROW) + 1);
    this.rows.style.height = `${this.items.length * ROW}px`;
    this.rows.replaceChildren(...inSight.map((item, offset) => this.#row(item, first + offset)));
    this.box.setAttribute("aria-activedescendant", `${this.box.id}-${this.cursor}`);
  }

  #row(item, index) {
    const row = element("div", { role: "option", id: `${this.box.id}-${index}` }, ...this.render(item));
    Object.assign(row, { ariaSelected: this.isSelected(item), ariaPosInSet: index + 1, ariaSetSize: this.items.length });
    Object.assign(row.style, { top: `${index * ROW}px`, height: `${ROW}px` });
    row.classList.toggle("cursor", index === this.cursor);
    row.onclick = event => {
      if (event.detail > 1) return;
      this.cursor = index;
      this.choose(item);
    };
    return row;
  }

  #key(event) {
    const page = Math.floor(this.box.clientHeight / ROW);
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
    const chooses = event.key === " " || event.key === "Enter";
    if (!this.items.length || !(step || chooses)) return;
    event.preventDefault();
    // From outside the list, the first step lands on the row under the cursor.
    const isOutside = this.followsCursor && !this.items.some(this.isSelected) && Math.abs(step) === 1;
    if (step && !isOutside) this.moveTo(this.cursor + step);
    if (chooses || this.followsCursor) this.choose(this.items[this.cursor]);
  }
}
