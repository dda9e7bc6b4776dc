// Brings the saved page's nodes into sight, and puts aside what covers them.

import { byId } from "./elements.js";
import { allNodes, elementOf, nodeAt, shownPage } from "./frame.js";
import { on } from "./state.js";

const NEVER_DRAWN = "head, style, dql-unseen, defs";
let banners = new Map(); // Each hidden one, with the style that it had.
let forced = new Map(); // The same for what is shown against the page's own styles.
let inline = new Map(); // And for every element with a style, while those are off.

const styleOf = node => node.ownerDocument.defaultView.getComputedStyle(node);

function* lineage(node) {
  for (let each = elementOf(node); each; each = each.parentElement) yield each;
}

function boxOf(node) {
  if (node.getBoundingClientRect) return node.getBoundingClientRect();
  const range = node.ownerDocument.createRange();
  range.selectNode(node);
  return range.getBoundingClientRect();
}

export function isInSight(number) {
  const node = nodeAt(number);
  const drawn = node && [...lineage(node)].find(each => styleOf(each).display !== "contents");
  return Boolean(drawn?.checkVisibility({ opacityProperty: true, visibilityProperty: true }));
}

function override(kept, node, properties) {
  if (!kept.has(node)) kept.set(node, node.style.cssText);
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value, "important");
}

function restore(kept, nodes = [...kept.keys()]) {
  for (const node of nodes.filter(each => kept.has(each))) {
    node.style.cssText = kept.get(node);
    kept.delete(node);
  }
}

export function openDetails(numbers) {
  for (let node of numbers.map(nodeAt).filter(each => elementOf(each)?.closest("details:not([open])"))) {
    for (; node.parentElement; node = node.parentElement) {
      if (node.parentElement.localName === "details" && node.localName !== "summary") node.parentElement.open = true;
    }
  }
}

/** Shows the node even if the page hides it, as a tab that a script would open. */
function uncover(number) {
  restore(forced);
  openDetails([number]);
  const node = elementOf(nodeAt(number));
  restore(banners, [...lineage(node)]);
  if (isInSight(number) || node.closest(NEVER_DRAWN)) return;
  for (const each of [...lineage(node)].reverse()) {
    const { display, visibility, opacity, contentVisibility } = styleOf(each);
    if (display === "none") override(forced, each, { display: each.hidden ? "block" : "revert" });
    if (visibility !== "visible") override(forced, each, { visibility: "visible" });
    if (opacity === "0") override(forced, each, { opacity: "1" });
    if (contentVisibility === "hidden") override(forced, each, { "content-visibility": "visible" });
  }
}

/** Scrolls every box round the node, up, down and sideways, as far as it needs. */
export function reveal(number) {
  const node = nodeAt(number);
  if (!node) return;
  uncover(number);
  if (!isInSight(number)) return;
  const page = shownPage();
  const { innerWidth, innerHeight } = page.defaultView;
  const { top, bottom, left, right, width, height } = boxOf(node);
  const isInFrame = top >= 0 && bottom <= innerHeight && left >= 0 && right <= innerWidth;
  const front = page.elementFromPoint(left + width / 2, top + height / 2);
  if (isInFrame && elementOf(node).contains(front)) return;
  const placed = (size, room) => (size > room ? "start" : "center");
  const whole = boxOf(elementOf(node));
  elementOf(node).scrollIntoView({ block: placed(whole.height, innerHeight), inline: placed(whole.width, innerWidth) });
  if (node === elementOf(node)) return;
  const text = boxOf(node); // It may be far down a long element.
  const beyond = (start, end, room) => (start < 0 || end > room ? start - room / 3 : 0);
  page.defaultView.scrollBy(beyond(text.left, text.right, innerWidth), beyond(text.top, text.bottom, innerHeight));
}

/** Some pages keep all their content in one fixed box, which is no banner. */
function hideBanners() {
  restore(banners);
  const page = shownPage();
  if (!page?.body || !byId("hide-banners").checked) return;
  const length = page.body.innerText.length;
  const staysPut = node => node.style && ["fixed", "sticky"].includes(styleOf(node).position);
  const found = allNodes().filter(node => staysPut(node) && 2 * (node.innerText ?? "").length <= length);
  for (const node of found) override(banners, node, { display: "none" });
  // A notice often stops the page from scrolling until it is answered.
  const locked = [page.documentElement, page.body].filter(node => styleOf(node).overflowY === "hidden");
  for (const node of locked) override(banners, node, { overflow: "visible", position: "static" });
}

function applyStyles() {
  const page = shownPage();
  if (!page) return;
  const isOff = !byId("styles").checked;
  for (const kept of [forced, banners, inline]) restore(kept);
  for (const sheet of page.styleSheets) sheet.disabled = isOff;
  for (const node of isOff ? page.querySelectorAll("[style]") : []) {
    inline.set(node, node.style.cssText);
    node.style.cssText = "";
  }
  hideBanners();
}

on("page-shown", () => {
  [banners, forced, inline] = [new Map(), new Map(), new Map()];
  applyStyles();
});
on("hide-banners", hideBanners);
on("styles", applyStyles);
