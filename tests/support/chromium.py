"""Asks headless Chromium what selectors match. Pages go to DOMParser, which runs no script and loads nothing."""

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
<body><script>
const answers = JOBS.map(([markup, questions]) => {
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
});
document.body.textContent = JSON.stringify(answers);
</script>"""


def ask_chromium(jobs):
    """For each (markup, [(selector, number of the scope element or None)]): the page's tags, and the answers.

    An answer lists its matches by their number among the page's elements, and is None for a refused selector.
    """
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    need(program, "chromium is not on PATH")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        harness = Path(folder, "harness.html")
        harness.write_text(_HARNESS.replace("JOBS", json.dumps(jobs).replace("<", "\\u003c")))
        command = [program, *_FLAGS, *as_root, f"--user-data-dir={folder}/profile", harness.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    found = re.search(r"<body>(\[.*\])\s*</body>", done.stdout, re.DOTALL)
    assert found, done.stderr[-2000:]
    return json.loads(html.unescape(found[1]))
