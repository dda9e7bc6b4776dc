// Makes the workbench's own elements. Strings only ever become text nodes.

export const byId = id => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const muted = text => element("span", { className: "muted" }, text);

export const number = count => count.toLocaleString("en");

export const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const documentName = (doc, shown = doc) =>
  element("span", { className: "clipped name", title: doc }, element("bdi", {}, shown));

export function meter(share) {
  const bar = element("span", { className: "meter" });
  bar.style.width = `${100 * share}%`;
  return bar;
}

export function explanation({ message, hints = [], place }) {
  const parts = [element("div", {}, message)];
  if (place) {
    const [before, wrong, after] = place;
    const marked = element("mark", {}, wrong || " ");
    parts.push(element("pre", {}, before.split("\n").at(-1).slice(-80), marked, after.split("\n")[0].slice(0, 80)));
  }
  return element("div", { className: "problem" }, ...parts, ...hints.map(hint => element("div", {}, muted(hint))));
}

/** A double click must not act twice, as another button may have slid under the pointer. */
export const button = (label, action, properties = {}) =>
  element("button", { onclick: event => event.detail > 1 || action(), ...properties }, label);

export const cardButton = (properties, ...parts) => element("button", { className: "card", ...properties }, ...parts);

export const samplesOf = samples =>
  element("ul", { className: "samples" }, ...samples.map(text => element("li", { className: "clipped", title: text ?? "" }, text ?? nothing())));

const nothing = () => element("span", { className: "odd" }, "nothing");
