// Builds a saved page in a sandboxed frame, node by node, and marks nodes by their numbers in DQL's tree.

import { byId, element } from "./elements.js";

const SVG = "http://www.w3.org/2000/svg";
const STYLE = `
  :where(html:not(:has([data-dql-sheet]))) { font-family: system-ui, sans-serif; line-height: 1.35; }
  :where(html:not(:has([data-dql-sheet])) > body) { margin: 16px 20px; font-size: 14px; }
  [data-dql-match], [data-dql-subtree], [data-dql-chosen] { outline-offset: 2px !important; }
  :where([data-dql-link]) { color: #1a4fc4; text-decoration: underline; }
  dql-unseen { display: none !important; }
  dql-frame { display: inline-block; min-width: 4em; min-height: 2em; background: #8882; }
  * { cursor: default !important; scroll-behavior: auto !important; }
  [data-dql-match] { outline: 2px solid #2160d4 !important; box-shadow: inset 0 0 0 100vmax #2160d40f !important; }
  [data-dql-value], [data-dql-ticked] { outline: 1px solid #149155 !important; box-shadow: inset 0 0 0 100vmax #14915522 !important; }
  [data-dql-failing] { outline: 2px solid #d0202e !important; box-shadow: inset 0 0 0 100vmax #d0202e1a !important; }
  [data-dql-subtree] { outline: 3px solid #8b3fd9 !important; }
  [data-dql-chosen] { outline: 3px solid #e67700 !important; }
  [data-dql-cursor] { outline: 2px dashed #e67700 !important; }
  ::highlight(match), ::highlight(value) { color: #000; background: #bcd3ff; }
  ::highlight(failing) { color: #000; background: #ffc4c8; }
  ::highlight(ticked) { color: #000; background: #b5efcd; }
  ::highlight(chosen), ::highlight(cursor) { color: #000; background: #ffd9a0; }`;

let frame = null;
let marked = new Map();
let nodes = new Map();
let numbers = new Map();

export const numberOf = node => numbers.get(node);

export const nodeAt = number => nodes.get(number);

export const allNodes = () => [...nodes.values()];

export const shownPage = () => frame?.contentDocument;

export const elementOf = node => (node?.nodeType === Node.TEXT_NODE ? node.parentElement : node);

/** Each page gets a new frame, which takes the old one's place only when it is whole. Loading another address in the
 * old one would also be a step for the Back button. */
export async function build(shown, isQuirks, signal) {
  const title = "The saved page. Up and Down choose a text, and Enter picks it.";
  const next = element("iframe", { title, sandbox: "allow-same-origin", referrerPolicy: "no-referrer", className: "loading" });
  next.src = isQuirks ? "frame?quirks" : "frame";
  await new Promise(resolve => byId("stage").prepend(Object.assign(next, { onload: resolve })));
  if (signal.aborted) next.remove();
  signal.throwIfAborted();
  const hadFocus = frame && document.activeElement === frame;
  clear();
  frame = Object.assign(next, { id: "page", className: "" });
  fill(frame.contentDocument, shown);
  if (hadFocus) frame.contentWindow.focus();
  return frame.contentDocument;
}

export function clear() {
  frame?.remove();
  [frame, marked, nodes, numbers] = [null, new Map(), new Map(), new Map()];
}

function fill(page, shown) {
  const sheet = new page.defaultView.CSSStyleSheet();
  sheet.replaceSync(STYLE);
  page.adoptedStyleSheets = [sheet];
  nodes.set(0, page.createDocumentFragment());
  for (const [number, parent, tag, content] of shown) {
    const node = tag === "#text" ? page.createTextNode(content) : makeElement(page, tag, content);
    nodes.set(number, nodes.get(parent).appendChild(node));
  }
  page.documentElement.replaceWith(nodes.get(0).firstElementChild ?? page.createElement("html"));
  for (const notOwn of [0, -1]) nodes.delete(notOwn);
  numbers = new Map([...nodes].map(([number, node]) => [node, number]));
}

function makeElement(page, tag, attributes) {
  const made = tag.startsWith("svg:") ? page.createElementNS(SVG, tag.slice(4)) : page.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  if (made.tabIndex >= 0) made.tabIndex = -1; // The whole page is one stop for Tab.
  return made;
}

/** Text nodes are highlighted rather than wrapped, which would change what the page's own styles match. */
export function mark(kind, wanted) {
  if (!frame) return;
  const view = frame.contentWindow;
  const found = wanted.map(nodeAt).filter(Boolean);
  const highlight = new view.Highlight();
  for (const node of marked.get(kind) ?? []) node.removeAttribute?.(`data-dql-${kind}`);
  for (const node of found) {
    if (node.setAttribute) node.setAttribute(`data-dql-${kind}`, "");
    else highlight.add(new view.StaticRange({ startContainer: node, startOffset: 0, endContainer: node, endOffset: node.length }));
  }
  view.CSS.highlights.set(kind, highlight);
  marked.set(kind, found);
}
