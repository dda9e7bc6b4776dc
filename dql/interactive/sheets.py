"""CSS as text with gaps where it refers to something, so that a sheet is parsed once for all the pages that use it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2  # type: ignore[import-untyped]
from tinycss2.bytes import decode_stylesheet_bytes  # type: ignore[import-untyped]
from webencodings import lookup

from dql.sources.asset import PERHAPS_SHEET, Asset

Token = Any

LINK = "data-dql-link"  # A shown link has this in place of its href.
_GAP = "\0"  # The tokenizer lets none through.
_WORTH_PARSING = re.compile(r"url\(|image-set\(|@import|\\|:(?:any-)?link|\[href|none", re.IGNORECASE)
_ROOT = re.compile(r"(?:.*[\s>])?(?:html|body|:root)(?:[.#\[][^\s>+~:]*|:not\([^()]*\))*", re.IGNORECASE)
_GROUPS = ("media", "supports", "layer", "container", "scope")


class Url(NamedTuple):
    reference: str
    font: int | None = None  # Equal for the formats of one font, of which one is enough.


class Import(NamedTuple):
    reference: str
    conditions: tuple[str, ...]  # The at-rules to put round it, outermost first.


Template = tuple[str | Url | Import, ...]


def decoded(sheet: Asset, referrer_encoding: str | None) -> tuple[str, str]:
    """Its text and its encoding. One that nothing calls a sheet is empty unless it reads as one throughout."""
    text, encoding = decode_stylesheet_bytes(sheet.data, sheet.charset, lookup(referrer_encoding or "utf-8"))
    return "" if sheet.media_type == PERHAPS_SHEET and not _is_sheet(text) else text, encoding.name


@lru_cache(maxsize=64)
def sheet_template(text: str) -> Template:
    """Without comments, and what is no rule."""
    gaps: list[Url | Import] = []
    try:
        return _template("".join(_rules(tinycss2.parse_stylesheet(text, True, True), gaps, at_top=True)), gaps)
    except RecursionError:
        return ()


@lru_cache(maxsize=256)
def own_template(text: str) -> Template:
    """For a <style>. A page may have hundreds, which must not push the linked sheets out of their cache."""
    return sheet_template.__wrapped__(text) if _WORTH_PARSING.search(text) else (text,)


def attribute_template(text: str) -> Template:
    if "(" not in text:
        return (text,)
    gaps: list[Url | Import] = []
    try:
        return _template(tinycss2.serialize(_opened(tinycss2.parse_component_value_list(text, True), gaps)), gaps)
    except RecursionError:
        return ()


def displayed(declarations: str | list[Token]) -> str:
    """Less any `display: none`."""
    kept = (
        each
        for each in tinycss2.parse_blocks_contents(declarations, True, True)
        if each.type != "error"
        and not (each.type == "declaration" and each.lower_name == "display" and _text(each.value).lower() == "none")
    )
    return str(tinycss2.serialize(kept))


def _template(text: str, gaps: list[Url | Import]) -> Template:
    first, *rest = text.split(_GAP)
    # Each gap holds its number, as a declaration that was dropped takes its gaps along.
    return first, *(piece if at % 2 else gaps[int(piece)] for at, piece in enumerate(rest))


def _gap(what: Url | Import, gaps: list[Url | Import]) -> str:
    gaps.append(what)
    return f"{_GAP}{len(gaps) - 1}{_GAP}"


def _rules(rules: list[Token], gaps: list[Url | Import], at_top: bool = False) -> Iterator[str]:
    may_import = at_top
    for rule in rules:
        if rule.type == "error" or any(token.type == "error" for token in rule.prelude):
            continue
        keyword = rule.lower_at_keyword if rule.type == "at-rule" else None
        if keyword == "import":
            if may_import and (found := _import(rule.prelude)):
                yield _gap(found, gaps)
        elif rule.content is None:
            yield rule.serialize() if keyword in ("layer", "namespace") else ""
        else:
            may_import = False
            yield (f"@{tinycss2.serialize_identifier(keyword)}" if keyword else "") + _block(rule, keyword, gaps)


def _block(rule: Token, keyword: str | None, gaps: list[Url | Import]) -> str:
    prelude = tinycss2.serialize(rule.prelude if keyword else _relinked(rule.prelude))
    if keyword in _GROUPS:
        return f"{prelude}{{{''.join(_rules(tinycss2.parse_rule_list(rule.content, True, True), gaps))}}}"
    content = _opened(rule.content, gaps, len(gaps) if keyword == "font-face" else None)
    # A page that hides the whole of itself is waiting for a script.
    is_root = len(prelude) < 200 and all(_ROOT.fullmatch(each.strip()) for each in prelude.split(","))
    return f"{prelude}{{{displayed(content) if is_root else tinycss2.serialize(content)}}}"


def _import(prelude: list[Token]) -> Import | None:
    tokens = [token for token in prelude if token.type != "whitespace"]
    if not tokens or (reference := _reference(tokens[0], or_string=True)) is None:
        return None
    conditions, rest = [], tokens[1:]
    if rest and rest[0].type == "ident" and rest[0].lower_value == "layer":
        conditions, rest = ["@layer"], rest[1:]
    for name, form in (("layer", "@layer {}"), ("supports", "@supports ({})")):
        if rest and rest[0].type == "function" and rest[0].lower_name == name:
            conditions.append(form.format(_text(rest.pop(0).arguments)))
    if rest:
        conditions.append(f"@media {_text(prelude[prelude.index(rest[0]) :])}")
    return Import(reference, tuple(conditions[::-1]))


def _reference(token: Token, or_string: bool = False) -> str | None:
    if token.type == "function" and token.lower_name == "url":
        return next((each.value for each in token.arguments if each.type == "string"), "")
    return token.value if token.type == "url" or (or_string and token.type == "string") else None


def _opened(tokens: list[Token], gaps: list[Url | Import], font: int | None = None, in_set: bool = False) -> Token:
    """With a gap for each address."""
    for at, token in enumerate(tokens):
        if (reference := _reference(token, in_set)) is not None:
            if not reference.lstrip().lower().startswith(("#", "data:")):
                tokens[at] = tinycss2.ast.URLToken(0, 0, reference, _gap(Url(reference, font), gaps))
        elif token.type == "function":
            _opened(token.arguments, gaps, font, token.lower_name.endswith("image-set"))
        elif token.type.endswith("block"):
            _opened(token.content, gaps, font)
    return tokens


def _relinked(selector: list[Token]) -> list[Token]:
    """With :link and [href] as they must be written for a shown link."""
    written: list[Token] = []
    for token in selector:
        if token.type == "ident" and token.lower_value in ("link", "any-link") and written[-1:] == [":"]:
            written[-1] = tinycss2.parse_one_component_value(f"[{LINK}]")
        elif token.type == "[] block" and _text(token.content).lower() == "href":
            written.append(tinycss2.parse_one_component_value(f"[{LINK}]"))
        else:
            if token.type == "function":
                token.arguments = _relinked(token.arguments)
            written.append(token)
    return written


@lru_cache(maxsize=16)
def _is_sheet(text: str) -> bool:
    try:
        return all(map(_is_rule, tinycss2.parse_stylesheet(text, True, True)))
    except RecursionError:
        return False


def _is_rule(rule: Token) -> bool:
    """Stricter than a browser, so that neither JSON nor a program nor a server's settings pass."""
    if rule.type != "qualified-rule":
        return bool(rule.type == "at-rule")
    kinds = {each.type for each in tinycss2.parse_blocks_contents(rule.content, True, True)}
    is_selector = rule.prelude and not any(each.type == "string" or each in ("=", ";") for each in rule.prelude)
    return bool(is_selector) and (not kinds or "declaration" in kinds)


def _text(tokens: list[Token]) -> str:
    return str(tinycss2.serialize(tokens)).strip()
