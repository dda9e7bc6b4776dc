"""Words for what a node holds, to name a column by."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from dql.learn.features.description import Description
from dql.learn.features.statements import Key
from dql.learn.features.wording import DATA, FIELDS, best_mark, has_meaning, words_in

_TAG_NAMES = {"title": "page title", "a": "link", "img": "image", "li": "item", "tr": "row", "p": "paragraph"}
_TAG_NAMES |= {f"h{level}": "heading" for level in range(1, 7)} | {"td": "cell", "time": "time", "option": "option"}
_FILLERS = frozenset("block color container content inner item js text value wrap wrapper".split())
_VAGUE_PROPERTIES = frozenset("name url value text width height id caption description image".split())
_LONGEST = 3  # Words taken from a class. The last are the most particular.


def key_words(key: Key) -> tuple[str, ...]:
    """Those of the property itself."""
    return words_in(next((step for step in reversed(key.path) if isinstance(step, str)), key.name))


def key_name(key: Key) -> str:
    """`Recipe.recipeYield` gives yield, `Book.author.name` author name, and `og:image` image."""
    if key.source == "meta":
        return key.name.partition(":")[2] or key.name
    *above, last = (step for step in key.path if isinstance(step, str))
    words = [word for word in key_words(key) if word != key.name.lower()] or [last]
    owner = above[-1] if above else key.name if key.is_aside or key.name == "Person" else ""
    return " ".join([owner, *words] if last in _VAGUE_PROPERTIES else words)


def node_name(examples: Sequence[Description], marks: Sequence[str], label: str = "", is_list: bool = False) -> str:
    """By the `label`, `marks` or icon that all the examples have, else by what closely encloses them."""
    first = examples[0]
    if first.tag in ("title", "h1"):
        return _TAG_NAMES[first.tag]
    if _is_wording(label) and first.tag != "tr" and not (is_list and _mark_name(marks)):
        return label
    if is_list and first.tag == "tr":
        return _caption(examples) or _enclosing_name(first, is_list) or "row"
    if own := _mark_name(marks):
        return own
    if first.icon and all(each.icon == first.icon for each in examples):
        return " ".join(words_in(first.icon.split()[-1])[-1:])
    if is_list and first.tag == "p":
        return "paragraphs"
    names = {_enclosing_name(each, is_list) for each in examples}
    return (names.pop() if len(names) == 1 else "") or _TAG_NAMES.get(first.tag, "value")


def _caption(examples: Sequence[Description]) -> str:
    headings = {each.heading for each in examples}
    return heading if len(headings) == 1 and _is_wording(heading := headings.pop()) else ""


def _enclosing_name(node: Description, is_list: bool) -> str:
    """That of an element round it, if that holds nothing else or the node's tag says nothing."""
    page = node.page
    for above in islice(page.tree.ancestors(node.node), 4):
        if not page.tree.is_element(above) or page.tree.tag(above) in ("body", "html"):
            break
        is_alone = page.text(above) == node.text and bool(node.text)
        if name := _mark_name([best_mark(page, above)]):
            return name if is_alone or is_list or node.tag not in _TAG_NAMES else ""
        if is_alone and _TAG_NAMES.get(page.tree.tag(above)) == "heading":
            return "heading"
    return ""


def _is_wording(text: str) -> bool:
    return 0 < len(text.split()) <= 5 and sum(map(str.isalpha, text)) > 1 and not text.startswith("/")


def telling_words(mark: str) -> list[str]:
    return [word for word in words_in(mark) if word not in _FILLERS] or list(words_in(mark))


def _mark_name(marks: Sequence[str]) -> str:
    """A naming attribute says most, then a name for data, then an id."""

    def preference(mark: str) -> tuple[bool, bool, bool]:
        return mark[0] != "[", (DATA | FIELDS).isdisjoint(words_in(mark)), mark[0] != "#"

    telling = telling_words(min((mark for mark in marks if mark and has_meaning(mark)), key=preference, default=""))
    # A long name mostly opens with that of its maker, as `acme-recipe-prep-time` does.
    start = next((n for n, word in enumerate(telling) if word in DATA | FIELDS), 0) if len(telling) > 2 else 0
    return " ".join(telling[start:][-_LONGEST:])
