// Runs in the page. Gives its markup with each open shadow root's content inside its host, and the host's own
// children in place of their slots, as it is shown. Gives null where there is no such root.
() => {
  const holders = new Set(); // The hosts and slots, and all that is round them.
  const roots = [document];
  const mark = (node) => {
    for (; node && !holders.has(node); node = node.parentNode ?? node.host) holders.add(node);
  };
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
      if (element.shadowRoot || (root != document && element.localName == "slot")) mark(element);
    }
  }
  if (!holders.size) return null;

  const inert = document.implementation.createHTMLDocument(); // No custom element's code runs for a copy in here.
  const all = (nodes) => [...nodes].map(markup).join("");
  function markup(node) {
    if (node.nodeType == Node.DOCUMENT_TYPE_NODE) return new XMLSerializer().serializeToString(node);
    if (node.nodeType != Node.ELEMENT_NODE) {
      const wrapper = inert.createElement("div");
      wrapper.append(inert.importNode(node));
      return wrapper.innerHTML;
    }
    if (!holders.has(node)) return node.outerHTML;
    if (node instanceof HTMLSlotElement && node.getRootNode() != document) {
      return all(node.assignedNodes().length ? node.assignedNodes() : node.childNodes);
    }
    const empty = inert.importNode(node).outerHTML;
    const end = empty.lastIndexOf("</");
    // Children that no slot shows are kept too, as hidden elements are.
    const unslotted = [...node.childNodes].filter((child) => !child.assignedSlot);
    return empty.slice(0, end) + all(node.shadowRoot?.childNodes ?? []) + all(unslotted) + empty.slice(end);
  }
  return all(document.childNodes);
}
