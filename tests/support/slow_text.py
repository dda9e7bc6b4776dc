"""::text and ::plain, written for clarity and not for speed, as oracles."""

import re

from dql.dom.address import resolve
from dql.dom.text import BLOCKS, is_read
from dql.dom.tree import COMMENT, TEXT
from dql.values import plain
from dql.values.plain import BLANK_LINE, LINE, TextRule, _sign_before

_GAPS = ("", " ", "\t", LINE, BLANK_LINE)
_INLINE = TextRule()


def text(tree, top):
    def raw(node):
        tag = tree.tag(node)
        if tag == TEXT:
            return tree.raw_text(node)
        if tag[0] == "#" or not is_read(tree, node):
            return ""
        edge = " " * (tag in BLOCKS or tag in tree.data_tags)
        return edge + "".join(map(raw, tree.children(node))) + edge

    return "" if tree.tag(top) == "template" else " ".join("".join(map(raw, tree.children(top))).split())


def _link(page, node, text):
    href = page.tree.attribute(node, "href")
    if href is None:
        return text
    indent = text[: len(text) - len(text.lstrip())]
    label = f"{text.strip()}:{BLANK_LINE}" if text.strip() else " "
    return f"{indent}{label}{resolve(page, node, href).strip()}{BLANK_LINE}"


TEXT_RULES = plain.TEXT_RULES | {"a": TextRule(rewrite=_link)}


class _Layout:
    def __init__(self):
        self._pieces = []
        self._gap = ""

    def gap(self, gap):
        self._gap = max(self._gap, gap, key=_GAPS.index)

    def line_break(self):
        self.gap(BLANK_LINE if LINE in self._gap else LINE)

    def write(self, text):
        """White space at the text's ends counts as gaps."""
        body = text.strip()
        self._gap_like(text[: len(text) - len(text.lstrip())])
        if body:
            self.write_verbatim(body)
            self._gap_like(text[len(text.rstrip()) :])

    def write_verbatim(self, text):
        self._pieces += [self._gap, text]
        self._gap = ""

    def _gap_like(self, space):
        if space:
            self.gap(LINE * min(space.count(LINE), 2) or ("\t" if "\t" in space else " "))

    def ends_in_digit(self):
        return not self._gap and bool(self._pieces) and self._pieces[-1][-1:].isdecimal()

    def text(self):
        return "".join(self._pieces) + self._gap


def plain_text(page, top):
    tree = page.shown
    if tree.tag(top) in (COMMENT, "template"):
        return page.text(top)
    layouts = [_Layout()]  # One more for each open element whose text is to be rewritten.
    verbatim = sum(TEXT_RULES.get(tree.tag(ancestor), _INLINE).verbatim for ancestor in tree.ancestors(top))
    pending = [(top, None)]
    while pending:
        node, closing = pending.pop()
        tag = tree.tag(node)
        if closing:
            verbatim -= closing.verbatim
            if closing.rewrite:
                inside = layouts.pop().text()
                layouts[-1].write(closing.rewrite(page, node, inside))
            elif tag == "br":
                layouts[-1].line_break()
            layouts[-1].gap(closing.after)
        elif tag == TEXT and verbatim:
            layouts[-1].write_verbatim(tree.raw_text(node))
        elif tag == TEXT:
            layouts[-1].write(re.sub(r"\s+", " ", tree.raw_text(node)))
        elif tag[0] != "#" and (is_read(tree, node) or node is top or (tag in TEXT_RULES and tag != "title")):
            if layouts[-1].ends_in_digit() and (sign := _sign_before(tree, node)):
                layouts[-1].write(sign)
            rule = TEXT_RULES.get(tag, TextRule(LINE, LINE) if tag in tree.data_tags else _INLINE)
            layouts[-1].gap(rule.before)
            verbatim += rule.verbatim
            if rule.rewrite:
                layouts.append(_Layout())
            pending.append((node, rule))
            pending += [(child, None) for child in reversed(tree.children(node))]
    lines = "\n".join(line.rstrip() for line in layouts[0].text().split("\n"))
    return re.sub(r"\n{3,}", BLANK_LINE, lines).strip()
