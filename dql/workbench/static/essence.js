// The Essence tool: the smallest subtree that holds the ticked strings, and its like on every page.

import { byId, element, explanation } from "./elements.js";
import { mark, reveal } from "./frame.js";
import { learner } from "./lesson.js";
import { List } from "./list.js";
import { isOnShow } from "./page.js";
import { newestOnly } from "./requests.js";
import { on, state } from "./state.js";

const learn = learner(byId("essence-lesson"));
const load = newestOnly(problem => byId("essence-lesson").replaceChildren(explanation(problem)));
const nothing = () => ({ doc: state.doc, strings: new Map(), subtree: null });
let ticks = nothing();
let listing = null;

const list = new List(byId("strings"), {
  render: ({ text }) => [element("span", { className: "clipped" }, text.slice(0, 200))],
  isSelected: ({ number }) => ticks.doc === state.doc && ticks.strings.has(number),
  choose: string => {
    toggle(string);
    reveal(string.number);
  },
});

export function open() {
  if (listing || !isOnShow() || byId("essence").hidden) return;
  listing = load(async ask => list.show((await ask("strings", { doc: state.doc })).strings));
}

export async function pick({ text }) {
  await listing;
  const index = list.items.findIndex(({ number }) => number === text);
  if (index < 0) return;
  list.moveTo(index);
  toggle(list.items[index]);
}

function toggle({ number, text }) {
  if (ticks.doc !== state.doc) ticks = nothing();
  if (!ticks.strings.delete(number)) ticks.strings.set(number, text);
  update();
}

function update() {
  const asked = { doc: ticks.doc, strings: [...ticks.strings.values()] };
  ticks.subtree = null;
  draw();
  if (!asked.strings.length) return learn();
  learn(async ask => {
    ticks.subtree = (await ask("subtree", asked)).number;
    draw();
    return ask("essence", asked);
  });
}

function draw() {
  const isHere = isOnShow() && ticks.doc === state.doc;
  mark("ticked", isHere ? [...ticks.strings.keys()] : []);
  mark("subtree", isHere ? [ticks.subtree] : []);
  byId("untick").hidden = !ticks.strings.size;
  list.draw();
}

on("doc", () => {
  listing = null;
  load();
  list.show([]);
});
on("page-shown", () => {
  open();
  draw();
});
byId("untick").onclick = () => {
  ticks = nothing();
  update();
};
