// Builds a saved page in the sandboxed frame, node by node, and marks nodes by their numbers in DQL's tree.

import { byId } from "./elements.js";

const SVG = "http://www.w3.org/2000/svg";
const STYLE = `
  :where(html) { font-family: system-ui, sans-serif; line-height: 1.35; }
  :where(body) { margin: 16px 20px; font-size: 14px; }
  [data-dql-match], [data-dql-subtree], [data-dql-chosen] { outline-offset: 2px !important; }
  :where([data-dql-link]) { color: #1a4fc4; text-decoration: underline; }
  dql-unseen { display: none !important; }
  dql-frame { display: inline-block; min-width: 4em; min-height: 2em; background: #8882; }
  * { cursor: default !important; }
  [data-dql-match] { outline: 2px solid #2160d4 !important; box-shadow: inset 0 0 0 100vmax #2160d40f !important; }
  [data-dql-value], [data-dql-ticked] { outline: 1px solid #149155 !important; box-shadow: inset 0 0 0 100vmax #14915522 !important; }
  [data-dql-subtree] { outline: 3px solid #8b3fd9 !important; }
  [data-dql-chosen] { outline: 3px solid #e67700 !important; }
  [data-dql-cursor] { outline: 2px dashed #e67700 !important; }
  ::highlight(match), ::highlight(value) { color: #000; background: #bcd3ff; }
  ::highlight(ticked) { color: #000; background: #b5efcd; }
  ::highlight(chosen), ::highlight(cursor) { color: #000; background: #ffd9a0; }`;

const frame = byId("page");
const marked = new Map();
let nodes = new Map();
let numbers = new Map();
let loading;

export const numberOf = node => numbers.get(node);

export const allNodes = () => [...nodes.values()];

/** Gives the frame's document, in the page's own mode. It is a new one only if the mode has changed. */
export function prepare(isQuirks) {
  const address = isQuirks ? "frame?quirks" : "frame";
  if (frame.getAttribute("src") !== address) {
    loading = new Promise(resolve => frame.addEventListener("load", resolve, { once: true })).then(() => {
      const sheet = new frame.contentWindow.CSSStyleSheet();
      sheet.replaceSync(STYLE);
      frame.contentDocument.adoptedStyleSheets = [sheet];
      return frame.contentDocument;
    });
    frame.src = address;
  }
  return loading;
}

export function build(page, shown) {
  for (const kind of marked.keys()) mark(kind, []);
  nodes = new Map([[0, page.createDocumentFragment()]]);
  for (const [number, parent, tag, content] of shown) {
    const node = tag === "#text" ? page.createTextNode(content) : makeElement(page, tag, content);
    nodes.set(number, nodes.get(parent).appendChild(node));
  }
  page.documentElement.replaceWith(nodes.get(0).firstElementChild ?? page.createElement("html"));
  nodes.delete(0);
  numbers = new Map([...nodes].map(([number, node]) => [node, number]));
  frame.contentWindow.scrollTo(0, 0);
}

function makeElement(page, tag, attributes) {
  const made = tag.startsWith("svg:") ? page.createElementNS(SVG, tag.slice(4)) : page.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  if (made.tabIndex >= 0) made.tabIndex = -1; // The whole page is one stop for Tab.
  return made;
}

/** Text nodes are highlighted rather than wrapped, which would change what the page's own styles match. */
export function mark(kind, wanted) {
  const view = frame.contentWindow;
  const found = wanted.map(number => nodes.get(number)).filter(Boolean);
  const highlight = new view.Highlight();
  for (const node of marked.get(kind) ?? []) node.removeAttribute?.(`data-dql-${kind}`);
  for (const node of found) {
    if (node.setAttribute) node.setAttribute(`data-dql-${kind}`, "");
    else highlight.add(new view.StaticRange({ startContainer: node, startOffset: 0, endContainer: node, endOffset: node.length }));
  }
  view.CSS.highlights.set(kind, highlight);
  marked.set(kind, found);
}

export const elementOf = node => (node?.nodeType === Node.TEXT_NODE ? node.parentElement : node);

export const isInSight = number => Boolean(elementOf(nodes.get(number))?.getClientRects().length);

export function reveal(number) {
  const target = elementOf(nodes.get(number));
  if (!isInSight(number)) return;
  const { top, bottom, height } = target.getBoundingClientRect();
  const room = frame.clientHeight;
  if (top < 0 || bottom > room) target.scrollIntoView({ block: height > room ? "start" : "center", behavior: "instant" });
}
