"""How likely a value is to be a field that someone wants. benchmarks/fit_templates.py fits the weights."""

from __future__ import annotations

import math
import re
from collections import Counter
from statistics import fmean
from typing import NamedTuple

from dql.dom.tree import TEXT
from dql.learn.features.description import Description
from dql.learn.features.naming import key_name, key_words
from dql.learn.features.places import text_before
from dql.learn.features.statements import Key, subject_types
from dql.learn.features.weights import Features, score
from dql.learn.features.wording import DATA, FIELDS, FRAME, PLUMBING, found, has_meaning, words_in
from dql.learn.templates.holes import Hole
from dql.learn.templates.template import Part
from dql.values.pairs.marks import COLONS

MODEL = "column-worth"
_ADDRESS = re.compile(r"(?:https?:|mailto:|data:|javascript:|[./#?])\S*$")
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|avif)\b", re.IGNORECASE)
_MONEY = re.compile(r"[$£€¥₹]|\b[A-Z]{3} ?\d|\d ?[A-Z]{3}\b")
_MAIN_SHARE = 0.25  # Of the text that varies.
_MAIN = 3.5  # For a table or the main list. The labelled data has no listings, so no fitted weight speaks for them.
_LABELLED = 0.7  # With no schema.org data, labels are what marks a field. The labelled data names only a few.


class Rated(NamedTuple):
    holes: list[Hole]  # They have the same values. The best to read comes first.
    features: Features
    worth: float  # As log odds.


def rated(holes: list[Hole]) -> list[Rated]:
    """The values of one page type, or of one record, best first."""
    types = subject_types([hole.key for hole in holes if hole.key])
    alike: dict[object, list[Hole]] = {}
    for hole in sorted(holes, key=lambda hole: _preference(hole, types)):
        alike.setdefault(hole if hole.fields or hole.is_map or hole.is_flag else tuple(hole.said), []).append(hole)
    total = sum(_bulk(hole) for hole in holes if hole.part and not hole.part.name) or 1
    everything = []
    for twins in alike.values():
        first, bulk = twins[0], min(_bulk(twins[0]) / total, 1)
        features = _of_values(first) | {"copies": math.log(len(twins)), "bulk of a list": bulk * first.is_list}
        if keys := [each.key for each in twins if each.key]:
            features |= _of_keys(keys, types)
        if first.part:
            features |= _of_part(first, first.part, twins) | {"shown and stated": bool(keys and not first.attribute)}
        is_field = features.get("stated as a field") or features.get("named as a field")
        features["lines of a field"] = bool(is_field and features["list of lines"] and not first.fields)
        is_table = first.is_map or any(each.part and each.part.heading for each in first.fields)
        is_main = (is_table or (first.is_list and bulk >= _MAIN_SHARE)) and not features["in frame"]
        is_labelled = not types and features.get("after a colon", 0)
        everything.append(Rated(twins, features, score(MODEL, features) + _MAIN * is_main + _LABELLED * is_labelled))
    return sorted(everything, key=lambda each: -each.worth)


def _preference(hole: Hole, types: Counter[str]) -> tuple[int, ...]:
    """Text that the page shows, then its subject's properties, then attributes."""
    if key := hole.key:
        return 1, key.is_aside, -types[key.name], len(key.path)
    assert hole.part
    is_unseen = bool(hole.attribute) or hole.part.tag == "title"
    return 2 * is_unseen, hole.part.tag != "h1", not any(map(has_meaning, hole.part.marks)), bool(hole.part.name)


def _bulk(hole: Hole) -> int:
    return 0 if hole.attribute or hole.key else sum(map(len, set(hole.texts)))


def _of_values(hole: Hole) -> dict[str, float]:
    texts = hole.texts[:: 1 + len(hole.texts) // 12]
    length = fmean(map(len, texts))
    is_address = all(map(_ADDRESS.match, texts))
    return {
        "share": hole.share,
        "list": len(hole.texts) > 2 * sum(map(bool, hole.values)),
        "list of lines": hole.is_list and length > 15 and not is_address,
        "flag": hole.is_flag,
        "records": bool(hole.fields),
        "address": is_address,
        "picture": is_address and not hole.is_list and all(map(_PICTURE.search, texts)),
        "number": length < 16 and all(any(map(str.isdigit, text)) for text in texts),
        "money": length < 24 and all(map(_MONEY.search, texts)),
        "no words": not any(map(str.isalnum, "".join(texts)[:200])),
        "long": length > 400,
    }


def _of_keys(keys: list[Key], types: Counter[str]) -> dict[str, float]:
    own = [key for key in keys if not key.is_aside]
    names = [{*key_words(key), *words_in(key_name(key))} for key in own]
    return {
        "in schema": any(key.source == "schema" for key in own),
        "in meta": any(key.source == "meta" for key in own),
        "stated of the subject": max((types[key.name] for key in own), default=0) / max(types.values(), default=1),
        "stated deep down": all(len(key.path) > 1 for key in keys),
        "stated as a field": any(words & FIELDS and not words & PLUMBING for words in names),
        "stated as plumbing": all(PLUMBING.intersection(key_words(key)) for key in keys),
        "stated aside": not own,
    }


def _of_part(hole: Hole, part: Part, twins: list[Hole]) -> dict[str, float]:
    node = part.described[0]
    marks = [*(node.marks if part.tag == TEXT else part.marks), *part.name.split()]
    marks += [mark for each in twins[1:] if each.part for mark in (*each.part.marks, each.attribute)]
    words = {word for mark in (*marks, hole.attribute) for word in words_in(mark)}
    is_text, is_near = not hole.attribute, not node.is_in_frame
    is_short = is_text and is_near and len(node.text) < 200
    before = {text_before(each.page, each.node) for each in part.described} if is_short else ()
    label = part.label if len(before) == 1 or (is_short and ":" in node.text) else ""
    return {
        "text": is_text,
        "attribute": not is_text,
        "in frame": node.is_in_frame,
        "hidden": is_text and not node.is_shown,
        "headline": is_text and not hole.is_list and node.is_headline,
        "labelled": bool(label),
        "labelled as a field": not (FIELDS | DATA).isdisjoint(words_in(label)),
        "after constant words": len(before) == 1,
        "after a colon": len(before) == 1 and str(*before).endswith(tuple(COLONS)),
        "in the title": is_text and not hole.is_list and all(map(_is_in_title, part.described)),
        "named as a field": not FIELDS.isdisjoint(words),
        "named as data": not DATA.isdisjoint(words),
        "near a field's name": not FIELDS.isdisjoint(node.nearby_words),
        "near a frame's name": not FRAME.isdisjoint(node.nearby_words),
        "one of a few items": node.tag == "li" and not hole.is_list and is_short,
        "items": is_text and hole.is_list and node.tag == "li",
        "by name alone": all(each.part.name for each in twins if each.part),
        "from the headline": _distance(node),
    }


def _is_in_title(node: Description) -> bool:
    titles = (node.page.text(each) for each in found(node.page, "title")[:1] + found(node.page, "h1")[:1])
    return len(node.text) > 2 and any(node.text.casefold() in title.casefold() for title in titles)


def _distance(node: Description) -> float:
    """From 0 to 1, by how much of the page lies between it and the first heading."""
    number = node.page.order.number
    start = next((number[each] for each in found(node.page, "h1") if node.page.text(each)), 0)
    return math.sqrt(abs(number[node.node] - start) / len(number))
