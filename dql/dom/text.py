"""`::text`: a node's text as a person reads it."""

from __future__ import annotations

from dql.dom.tree import COMMENT, TEXT, RawNode, Tree

# Elements that a browser's own style sheet sets apart from the text round them.
BLOCKS = frozenset(
    """
    address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li listing main menu
    nav ol optgroup option p plaintext pre search section summary table tbody td tfoot th thead title tr ul
    xmp
    """.split()
)
UNREAD = frozenset(["script", "style", "template"])
# In a drawing or a formula these describe it, and are not drawn.
_DESCRIPTIONS = frozenset(["title", "desc", "metadata", "annotation", "annotation-xml"])
_SELDOM_READ = UNREAD | _DESCRIPTIONS


def is_read(tree: Tree, element: RawNode) -> bool:
    """Whether its text is part of the text of the elements round it."""
    tag = tree.tag(element)
    if tag in _DESCRIPTIONS:  # By ancestors, as lxml's HTML has no namespaces.
        return not any(tree.tag(above) in ("svg", "math") for above in tree.ancestors(element))
    return tag not in UNREAD or tag in tree.data_tags


def collapse(text: str) -> str:
    return " ".join(text.split())


def own_text(tree: Tree, node: RawNode) -> str:
    if not tree.is_element(node):
        return collapse(tree.raw_text(node))
    pieces = []
    for child in tree.children(node):
        tag = tree.tag(child)
        pieces.append(tree.raw_text(child) if tag == TEXT else " " if tag in BLOCKS or tag in tree.data_tags else "")
    return collapse("".join(pieces))


class Texts:
    """Reads text. One walk also places every element below, so nested nodes cost no second walk."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._walks: list[str] = []
        self._places: dict[RawNode, tuple[int, int, int]] = {}

    def of(self, node: RawNode) -> str:
        if place := self._places.get(node):
            return self._walks[place[0]][place[1] : place[2]].strip()
        tree = self._tree
        tag = tree.tag(node)
        if tag == "template" and tag not in tree.data_tags:
            return ""
        children = tree.children(node)
        if tag in (TEXT, COMMENT) or (len(children) == 1 and tree.tag(children[0]) == TEXT):
            return collapse(tree.raw_text(node))
        return self._walk(node) if children else ""

    def _walk(self, top: RawNode) -> str:
        tag_of, children, raw_text = self._tree.tag, self._tree.children, self._tree.raw_text
        places, walk, data_tags = self._places, len(self._walks), self._tree.data_tags
        pieces: list[str] = []
        length = 0
        gap = False  # A space is due before the next word.
        open_elements = [(top, 0, False, iter(children(top)))]
        while open_elements:
            for node in open_elements[-1][3]:
                tag = tag_of(node)
                if tag == TEXT:
                    raw = raw_text(node)
                    if words := " ".join(raw.split()):
                        if gap or raw[0].isspace():
                            words = " " + words
                        pieces.append(words)
                        length += len(words)
                        gap = raw[-1].isspace()
                    elif raw:
                        gap = True
                elif tag[0] != "#" and (tag not in _SELDOM_READ or is_read(self._tree, node)):
                    block = tag in BLOCKS or tag in data_tags
                    gap = gap or block
                    open_elements.append((node, length, block, iter(children(node))))
                    break
            else:
                node, start, block, _ = open_elements.pop()
                places[node] = (walk, start, length)
                gap = gap or block
        self._walks.append("".join(pieces))
        return self._walks[walk].strip()
