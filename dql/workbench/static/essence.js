// The Essence tool: the smallest subtree that holds the ticked strings, and its like on every page.

import { exampleRow, lessonParts } from "./cards.js";
import { byId, element, explanation } from "./elements.js";
import { mark } from "./frame.js";
import { List } from "./list.js";
import { newestOnly } from "./requests.js";
import { reveal } from "./sight.js";
import { isOnShow, on, state } from "./state.js";
import { teach } from "./teaching.js";
import { change, work } from "./work.js";

const complain = problem => byId("essence-problem").replaceChildren(explanation(problem));
const load = newestOnly(complain);
const outline = newestOnly(() => {}); // The page has changed, and is being shown again.
const ticksOn = doc => work.essence.ticks[doc] ?? [];
let listing = null;

const list = new List(byId("strings"), {
  render: ({ text }) => [element("span", { className: "clipped" }, text.slice(0, 200))],
  isSelected: ({ path }) => ticksOn(state.doc).some(tick => tick.path === path),
  choose: string => {
    toggle(state.doc, string);
    reveal(string.number);
  },
});

export async function pick({ doc, textNumber }) {
  await listing;
  const index = list.items.findIndex(({ number }) => number === textNumber);
  if (index < 0 || doc !== state.doc) return;
  list.moveTo(index);
  toggle(doc, list.items[index]);
}

function toggle(doc, { path, text }) {
  const others = ticksOn(doc).filter(tick => tick.path !== path);
  const ticks = { ...work.essence.ticks, [doc]: others };
  if (others.length === ticksOn(doc).length) others.push({ path, text: text.slice(0, 200) });
  if (!others.length) delete ticks[doc];
  change({ essence: { ...work.essence, ticks, lesson: null, subtrees: {} } });
}

function draw() {
  if (work.tool !== "essence") return outline(() => mark("subtree", []));
  const { ticks, lesson, subtrees } = work.essence;
  const rows = Object.entries(ticks).flatMap(([doc, strings]) =>
    strings.map(tick => exampleRow({ doc, path: tick.path, shown: tick.text }, () => toggle(doc, tick))),
  );
  byId("ticks").replaceChildren(...rows);
  byId("essence-lesson").replaceChildren(...(rows.length ? lessonParts(lesson) : []));
  list.draw();
  if (!isOnShow()) return;
  listing ??= load(async ask => list.show((await ask("strings", state.shown)).strings));
  outline(async ask => {
    const paths = [subtrees[state.doc] ?? "", ...ticksOn(state.doc).map(tick => tick.path)];
    const [subtree, ...ticked] = (await ask("numbers", { ...state.shown, paths })).numbers;
    mark("subtree", [subtree]);
    mark("ticked", ticked);
  });
}

function forgetPage() {
  listing = null;
  load();
  outline();
  list.show([]);
}

const tickedPaths = () => Object.entries(work.essence.ticks).map(([doc, ticks]) => [doc, ticks.map(tick => tick.path)]);

teach(
  "essence",
  byId("essence-problem"),
  () => (tickedPaths().length ? tickedPaths() : null),
  async (ask, query) => {
    const answer = await ask("essence", { ...query, ticks: Object.fromEntries(tickedPaths()) });
    return [answer, { lesson: answer.lesson, subtrees: answer.subtrees }];
  },
);
on("work", draw);
on("doc", forgetPage);
on("page-shown", () => {
  forgetPage();
  draw();
});
