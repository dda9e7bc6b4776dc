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
SELDOM_READ = UNREAD | _DESCRIPTIONS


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
        tag = node.tag if type(node) is tree.element_type else tree.tag(node)
        if tag in (TEXT, COMMENT, "template") and tag not in tree.data_tags:
            return "" if tag == "template" else collapse(tree.raw_text(node))
        children = tree.children(node)
        if len(children) == 1:
            if type(only := children[0]) is tree.text_type:
                return " ".join(only.data.split())
            if type(only) is not tree.element_type and tree.tag(only) == TEXT:
                return collapse(tree.raw_text(node))
        return self._walk(node) if children else ""

    def _walk(self, top: RawNode) -> str:
        tree, places, walk = self._tree, self._places, len(self._walks)
        text_type, element_type, each_child = tree.text_type, tree.element_type, tree.each_child
        blocks = BLOCKS | tree.data_tags if tree.data_tags else BLOCKS
        pieces: list[str] = []
        length = 0
        gap = False  # A space is due before the next word.
        element, start, is_block, children = top, 0, False, each_child(top)
        outer = []  # The same four, for the elements round it.
        while True:
            for node in children:
                if (kind := type(node)) is text_type:
                    raw = node.data
                elif (tag := node.tag if kind is element_type else tree.tag(node)) == TEXT:
                    raw = tree.raw_text(node)
                elif tag[0] == "#" or (tag in SELDOM_READ and not is_read(tree, node)):
                    continue
                else:
                    outer.append((element, start, is_block, children))
                    element, start, children = node, length, each_child(node)
                    if is_block := tag in blocks:
                        gap = True
                    break
                if raw.isspace():
                    gap = True
                elif raw:
                    words = " ".join(raw.split())
                    if gap or raw[0].isspace():
                        pieces.append(" ")
                        length += 1
                    pieces.append(words)
                    length += len(words)
                    gap = raw[-1].isspace()
            else:
                places[element] = (walk, start, length)
                if not outer:
                    break
                gap = gap or is_block
                element, start, is_block, children = outer.pop()
        self._walks.append("".join(pieces))
        return self._walks[walk].strip()
