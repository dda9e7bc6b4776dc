"""Asks headless Chromium for trees and matches. Pages go to DOMParser, which runs no script and loads nothing."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.environment import need

_FLAGS = [
    *"--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking".split(),
    *"--disable-component-update --disable-sync --dump-dom".split(),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_HARNESS = """<!doctype html><meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; script-src 'unsafe-inline'">
<body><script>document.body.textContent = JSON.stringify(JOBS.map(TASK));</script>"""
_MATCHES = """([markup, questions]) => {
  const page = new DOMParser().parseFromString(markup, "text/html");
  const elements = [...Document.prototype.querySelectorAll.call(page, "*")];
  const number = new Map(elements.map((element, n) => [element, n]));
  const matches = questions.map(([selector, scope]) => {
    try {
      const found = scope === null
        ? Document.prototype.querySelectorAll.call(page, selector)
        : Element.prototype.querySelectorAll.call(elements[scope], selector);
      return [...found].map(element => number.get(element));
    } catch (error) {
      if (error.name !== "SyntaxError") throw error;
      return null;
    }
  });
  return [elements.map(element => element.localName), matches];
}"""
# A form's controls hide its properties, so these are read through the prototypes.
_OUTLINE = """markup => {
  const get = (kind, name, node) => Reflect.get(kind.prototype, name, node);
  const outline = (parent, depth) => [...get(Node, "childNodes", parent)].flatMap(node => {
    if (node instanceof DocumentType) return [];
    if (node instanceof ProcessingInstruction) return [[depth, "#other", ""]];
    if (!(node instanceof Element)) return [[depth, node.nodeName, node.data]];
    const name = get(Element, "namespaceURI", node).split("/").pop() + " " + get(Element, "localName", node);
    const attributes = [...get(Element, "attributes", node)].map(each => [each.name, each.value]);
    const content = node instanceof HTMLTemplateElement ? node.content : node;
    return [[depth, name, attributes], ...outline(content, depth + 1)];
  });
  return outline(new DOMParser().parseFromString(markup, "text/html"), 0);
}"""


def ask_chromium(jobs):
    """For each (markup, [(selector, number of the scope element or None)]): the page's tags, and the answers.

    An answer lists its matches by their number among the page's elements, and is None for a refused selector.
    """
    return _run(_MATCHES, jobs)


def chromium_outlines(markups):
    """For each page, its nodes in order, with templates' content: [depth, name, attributes or text]."""
    return _run(_OUTLINE, markups)


def _run(task, jobs):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    need(program, "chromium is not on PATH")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        harness = Path(folder, "harness.html")
        harness.write_text(_HARNESS.replace("TASK", task).replace("JOBS", json.dumps(jobs).replace("<", "\\u003c")))
        command = [program, *_FLAGS, *as_root, f"--user-data-dir={folder}/profile", harness.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    found = re.search(r"<body>(\[.*\])\s*</body>", done.stdout, re.DOTALL)
    assert found, done.stderr[-2000:]
    return json.loads(html.unescape(found[1]))
