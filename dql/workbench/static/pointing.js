// Turns clicks and keys in the saved page into picks, and keeps them from doing anything else.

import { allNodes, elementOf, mark, numberOf } from "./frame.js";
import { isInSight, reveal } from "./sight.js";
import { emit } from "./state.js";

let cursor = null;

export function listen(page) {
  cursor = null;
  page.onmouseover = event => mark("cursor", [numberOf(event.target)]);
  page.documentElement.onmouseleave = () => mark("cursor", []);
  page.onauxclick = page.onsubmit = page.ondragstart = event => event.preventDefault();
  page.onmousedown = event => {
    event.preventDefault(); // A control would take the keys, or open its menu.
    page.defaultView.focus();
  };
  page.onclick = event => {
    event.preventDefault();
    if (event.detail > 1) return; // A double click is one pick.
    const details = event.target.closest("summary")?.parentElement;
    if (details?.localName === "details") details.open = true;
    pick(event.target, textAt(page, event));
  };
  page.onkeydown = key;
}

function pick(target, text) {
  cursor = text;
  if (numberOf(target)) emit("pick", { number: numberOf(target), textNumber: numberOf(text) ?? 0 });
}

function textAt(page, { target, clientX, clientY }) {
  const node = page.caretPositionFromPoint?.(clientX, clientY)?.offsetNode;
  return isText(node) && node.parentNode === target ? node : [...target.childNodes].find(isText);
}

const isText = node => node?.nodeType === Node.TEXT_NODE && node.data.trim() !== "";

function key(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    const nodes = step > 0 ? allNodes() : allNodes().reverse();
    cursor = nodes.slice(nodes.indexOf(cursor) + 1).find(node => isText(node) && isInSight(numberOf(node))) ?? cursor;
    mark("cursor", [numberOf(cursor)]);
    reveal(numberOf(cursor));
  } else if (event.key === "Enter" && cursor) {
    pick(elementOf(cursor), cursor);
  } else {
    return emit("key", event);
  }
  event.preventDefault();
}
