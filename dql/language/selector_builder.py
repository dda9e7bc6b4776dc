"""Turns Lark's tree for selectors into syntax nodes."""

from __future__ import annotations

import re
from typing import Any

from lark import Token, Tree

from dql.language import css
from dql.language.elements import stray_word
from dql.language.errors import QueryError, Source, Span
from dql.language.syntax import Accessor, attribute_accessor
from dql.util.text import ascii_lower, unquote

MAX_COMPOUNDS = 1000


class Written(css.Selectors):
    """Selectors as typed, which may end in accessors: `a::attr(href)`."""

    accessors: tuple[Accessor, ...] = ()


class SelectorBuilder:
    """Each grammar rule has a method of its name, which gets the rule's span and built children."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def transform(self, tree: Tree[Token]) -> Any:
        children = [self.transform(child) if isinstance(child, Tree) else child for child in tree.children]
        span = Span(self.source, getattr(tree.meta, "start_pos", 0), getattr(tree.meta, "end_pos", 0))
        return getattr(self, f"build_{tree.data}")(span, *children)

    def span_of(self, token: Token) -> Span:
        return Span(self.source, token.start_pos or 0, token.end_pos or 0)

    def text_of(self, token: Token) -> str:
        """What a string or name says, or what a parameter is called."""
        return (
            unquote(token)
            if token.type in ("STRING", "QUOTED")
            else token.removeprefix("$" * (token.type == "PARAMETER"))
        )

    def plain(self, written: Written, *hints: str) -> css.Selectors:
        """The selectors, in a place where no accessor may follow them."""
        if written.accessors:
            span = written.accessors[0].span
            raise QueryError(f"{span.text} is a value, and a selector can only pick nodes", span, *hints)
        return css.Selectors(written.span, written.options)

    def build_lone_selector(self, _: Span, written: Written) -> css.Selectors:
        return self.plain(written, "select the node, then read the value from it")

    def build_selectors(self, span: Span, *options: tuple[css.Selector, tuple[Accessor, ...]]) -> Written:
        endings = {accessors for _, accessors in options if accessors}
        if len(endings) > 1:
            raise QueryError("these selectors end in different values", span, "give each its own braces")
        return Written(span, tuple(selector for selector, _ in options), next(iter(endings), ()))

    def build_selector(self, span: Span, *parts: Any) -> tuple[css.Selector, tuple[Accessor, ...]]:
        compounds: list[css.Compound] = []
        accessors: list[Accessor] = []
        combinator = None
        for part in parts:
            if isinstance(part, Accessor):
                accessors.append(part)
            elif accessors:
                raise QueryError("a value must come last in its selector", accessors[0].span)
            elif isinstance(part, Token):
                combinator = str(part)
            elif combinator or not compounds or part.span.start > compounds[-1].span.end:
                compounds.append(css.Compound(part.span, combinator or " ", (part,)))
                combinator = None
            elif isinstance(part, css.Tag):
                hint = f"put a space before {part.span.text}, or move it to the front"
                raise QueryError("a tag name must come first in its compound", part.span, hint)
            else:
                last = compounds[-1]
                compounds[-1] = last.replace(span=last.span.through(part.span), parts=(*last.parts, part))
            if len(compounds) > MAX_COMPOUNDS or (compounds and len(compounds[-1].parts) > MAX_COMPOUNDS):
                raise QueryError(f"the selector has more than {MAX_COMPOUNDS:,} parts", span)
        if combinator:
            raise QueryError(f"a selector must follow {combinator}", accessors[0].span)
        if not compounds:
            compounds.append(css.Compound(span, " ", (css.PseudoClass(span, "scope"),)))
        selector = css.Selector(span, tuple(compounds))
        refuse_stray_word(selector, in_braces=True)
        return selector, tuple(accessors)

    def build_tag(self, span: Span, token: Token) -> css.Tag:
        namespace, name = _qualified(span, token)
        plain = _name(span, name)
        return css.Tag(
            span, None if name == "*" else plain, namespace, plain != name and plain.isascii() and plain.isalpha()
        )

    def build_id(self, span: Span, token: Token) -> css.Id:
        return css.Id(span, _name(span, token[1:]))

    def build_class_name(self, span: Span, token: Token) -> css.Class:
        return css.Class(span, _name(span, token[1:]))

    def build_attribute(
        self, span: Span, token: Token, operator: Token | None, value: Token | None, flag: Token | None
    ) -> css.Attribute:
        namespace, name = _qualified(self.span_of(token), token)
        kind = value and value.type
        text = css.unescape(value[1:-1] if kind == "CSS_STRING" else self.text_of(value)) if value else ""
        test = (str(operator or ""), text, (flag or "").lower(), kind == "PARAMETER")
        return css.Attribute(span, css.unescape(name), namespace, *test)

    def build_pseudo_class(self, span: Span, token: Token, *children: Any) -> css.PseudoClass:
        if token.type == "PSEUDO_CLASS":
            _refuse_styling(span)
            return css.PseudoClass(span, ascii_lower(css.unescape(token[1:])))
        if token.type == "NTH_CALL":
            formula = css.Argument(self.span_of(children[0]), "".join(children[0].lower().split()))
            children = (formula, children[1])
        return css.PseudoClass(span, ascii_lower(css.unescape(token[1:-1])), *self._arguments(children))

    def build_accessor(self, span: Span, token: Token, *children: Any) -> Accessor:
        if token.type == "AT_NAME":
            return attribute_accessor(span, unquote(token[1:]) if token[1] == '"' else token[1:])
        _refuse_styling(span)
        name, (arguments, selectors) = token[2:].rstrip("(").lower(), self._arguments(children)
        if name in ("attr", "url", "json"):  # These name an attribute, with or without quotes or an @.
            arguments = tuple(
                each if each.quoted or each.is_parameter else css.Argument(each.span, each.text.removeprefix("@"), True)
                for each in arguments
            )
        return Accessor(span, name, arguments, selectors)

    def build_words(self, span: Span, *words: Any) -> css.Argument:
        match words:
            case [Token(type="PARAMETER") as word]:
                return css.Argument(span, self.text_of(word), False, True)
            case [Token(type="STRING" | "QUOTED") as word]:
                return css.Argument(span, unquote(word), True)
            case [Token(type="STRING" | "QUOTED"), _, *_]:
                hint = "separate arguments with commas; write a quote inside a string twice: 'it''s'"
                raise QueryError("there is more text after this argument's closing quote", span, hint)
        return css.Argument(span, " ".join(re.sub(r"(?<!\S)--.*", "", span.text).split()))

    def _arguments(self, children: tuple[Any, ...]) -> tuple[tuple[css.Argument, ...], css.Selectors | None]:
        selectors = next((self.plain(child) for child in children if isinstance(child, Written)), None)
        return tuple(child for child in children if isinstance(child, css.Argument)), selectors


def refuse_stray_word(selector: css.Selector, in_braces: bool) -> None:
    """Or the selector would quietly match nothing."""
    if word := stray_word(selector, in_braces):
        left = selector.span._replace(end=word.span.start).one_line.strip() or "a"
        right = selector.span._replace(start=word.span.end).one_line.strip() or "b"
        raise QueryError(
            f"{word.name} is no element of HTML, and a selector has no such operator",
            word.span,
            f"for one that holds the other, try: {left}:has({right}); to leave some out: {left}:not({right})",
            f"for a tag of that name, write :is({word.name})",
        )


def _refuse_styling(span: Span) -> None:
    if re.fullmatch("(?i)::?(before|after|first-line|first-letter)|::(marker|placeholder|selection)", span.text):
        hint = "select the element itself; for order in the page, use :after(s) or :before(s)"
        raise QueryError(f"{span.text} is a pseudo-element for styling, which is no part of the page", span, hint)


def _qualified(span: Span, text: str) -> tuple[str | None, str]:
    found = re.fullmatch(r"((?:[^\\|]|\\[\s\S])*)\|([\s\S]+)", text)
    if not found:
        return None, str(text)
    if found[1] not in ("", "*"):
        raise QueryError(
            f"the namespace prefix {found[1]} is not declared",
            span,
            f"for a name written {found[1]}:{found[2]}, try: {found[1]}\\:{found[2]}",
            f"for {found[2]} in any namespace, try: *|{found[2]}",
        )
    return found[1], found[2]


def _name(span: Span, text: str) -> str:
    # CSS takes these for letters, so a selector pasted from a chat or a web page would match nothing.
    if not text.isascii() and (found := re.search(rf"(?<!\\)(?:[^\S \t\n]|[{css.PASTED}])", text)):
        raise QueryError(
            f"this name holds the character U+{ord(found[0]):04X}, probably from copying and pasting",
            span,
            f"type it again; if the character is meant, write it as \\{ord(found[0]):06x}",
        )
    return css.unescape(text)
