"""What a page's markup hides by itself, without its style sheets."""

from __future__ import annotations

import re

from dql.dom.tree import RawNode, Tree


def is_hidden(tree: Tree, node: RawNode) -> bool:
    style = (tree.attribute(node, "style") or "").lower()
    declared = dict(re.findall(r"(?:^|;)\s*(display|visibility)\s*:\s*([\w-]+)", style)) if style else {}
    if declared.get("display") == "none" or declared.get("visibility") in ("hidden", "collapse"):
        return True
    return "display" not in declared and tree.attribute(node, "hidden") not in (None, "until-found")
