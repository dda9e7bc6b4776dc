// What the picking tools share: an offered value, an example, and how a learnt value fares.

import { button, cardButton, documentName, element, explanation, meter, muted, number, plural, samplesOf } from "./elements.js";
import { emit, openPage } from "./state.js";

const LOW_CONFIDENCE = 0.7;

export function offerCard({ kind, size, shown, samples }, properties) {
  const heading = element("strong", {}, kind + (size > 1 ? ` (${number(size)})` : ""));
  const value = element("span", { className: "clipped", title: shown }, shown);
  return cardButton(properties, element("span", { className: "offer" }, heading, value), samplesOf(samples ?? []));
}

/** A click on it leads to its place. */
export function exampleRow({ doc, path, shown }, withdraw) {
  const parts = [documentName(doc), element("span", { className: "clipped", title: shown ?? "" }, shown ?? muted("none"))];
  const opener = element("button", { className: "example", onclick: () => emit("example", { doc, path }) }, ...parts);
  return element("div", { className: "joined" }, opener, button("×", withdraw, { ariaLabel: "Withdraw", title: "Withdraw this example" }));
}

export function lessonParts(lesson) {
  if (!lesson) return [muted("Learning from the corpus…")];
  if (lesson.problem) return [explanation(lesson.problem)];
  const { expression, found, rows, confidence, doubts, notes, isOfPage } = lesson;
  const isLow = confidence < LOW_CONFIDENCE;
  const sure = element("span", { className: isLow ? "odd" : "muted" }, `${isLow ? "low " : ""}confidence ${Math.round(100 * confidence)}%`);
  return [
    element("code", { className: "clipped", title: expression }, expression),
    meter(rows && found / rows),
    element("span", { className: "coverage" }, muted(`When learnt: ${number(found)} of ${plural(rows, isOfPage ? "page" : "row")}, `), sure),
    ...notes.map(note => element("span", { className: "odd" }, note)),
    ...doubts.map(doubtButton),
  ];
}

function doubtButton({ doc, reason }) {
  const parts = [documentName(doc), element("span", { className: "odd" }, reason)];
  return element("button", { className: "example doubt", title: `Worth a look: ${reason}`, onclick: () => openPage(doc) }, ...parts);
}
