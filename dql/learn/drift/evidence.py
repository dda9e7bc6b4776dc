"""The features of a candidate, and of there being none, whose weights benchmarks/fit_repairs.py fits."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import lru_cache
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from dql.learn.drift.layout import Layout, dice
from dql.learn.drift.likeness import OF_LISTS
from dql.learn.drift.places import Places
from dql.learn.drift.portrait import Cue, Portrait, portray, said_on
from dql.learn.drift.profile import Past, Profile
from dql.learn.drift.shortlist import Option, could_be_value, shortlist
from dql.learn.features.texts import folded, kind_likeness
from dql.util.text import clipped

# The kinds of cue that are weighed, and how a reason puts each.
_SHARED = {
    "name": "the name {}",
    "name word": "'{}' in its name",
    "nearby word": "'{}' in a name on or above it",
    "own topic": "a name that means '{}'",
    "nearby topic": "a name on or above it that means '{}'",
    "topic": "signs of being the {}",
    "attribute": "the attribute {}",
    "tag": "the tag {}",
    "list": "being in a {}",
    "label": "the label '{}'",
    "label word": "the word '{}' before it",
    "icon": "the icon '{}'",
    "heading": "the heading '{}'",
    "heading word": "'{}' in its heading",
    "text before": "the text '{}' before it",
    "text after": "the text '{}' after it",
    "lead": "the opening '{}'",
    "slot": "its place in the page",
    "route": "the tags that lead to it",
    "parent": "the parent {}",
    "previous": "{} before it",
    "next": "{} after it",
    "inside": "{} inside it",
    "shape": "the form of its text",
}
_CONTRARY = ("label", "topic", "own topic", "heading topic")  # Having another of these speaks against a candidate.
_BOTH = {
    "h1": "being the h1",
    "headline": "being the page's headline",
    "under the headline": "its place under the headline",
    "by the headline": "its place near the headline",
    "prose": "being the page's main text",
}
# These count for more, or for less, as far as the page keeps the old design.
_OF_DESIGN = (
    *("only edit", "own name, in a new place", "same text", "same tag"),
    *("none", "new", "in place", "own name", "only newcomer", "other tag", "named as another", "new locale"),
    *("newcomers left out", "same name", "same name word", "same text before", "same text after", "same inside"),
    *("same parent", "same route", "same previous", "same next", "same attribute", "same lead"),
    *("stated", "echoed", "echoed by all", "no longer stated", "no longer echoed", "unlike in count", "same topic"),
)
_ALIKE = 0.6
_MOST_EDITS = 6


class Evidence(NamedTuple):
    option: Option  # Empty for "none of them".
    features: dict[str, float]
    words: dict[str, str]  # For the features that a reason can name.


class Comparison:
    """Of one selector's old matches with what a new page has."""

    def __init__(self, past: Past, profile: Profile, layout: Layout, is_familiar: bool) -> None:
        """`is_familiar` says that the page looks like old ones that lacked the element."""
        self.places = Places(profile, past, layout)
        self._past, self._likeness, self._layout = past, profile.likeness, layout
        self._is_familiar = is_familiar
        self._region_kept = len(profile.region & layout.locales) / len(profile.region)
        kept = len(layout.locales & past.addresses) / (len(layout.locales) or 1)
        self._design_kept = 1 if self.places.is_restyled else min(1, max(0, 2 * kept - 0.5))
        self._totals: defaultdict[str, float] = defaultdict(float)
        for (kind, _), share in profile.likeness.cues.items():
            self._totals[kind] += share * share
        title = _pairs(layout.title)
        self._examples = [(value, dice(title, _pairs(old)) >= _ALIKE) for value, old in profile.likeness.examples]

    def evidence(self, top: int = 0) -> list[Evidence]:
        """For each candidate in the node `top`, and lastly for none of them."""
        likeness, layout = self._likeness, self._layout
        edited = self.places.edited()[:_MOST_EDITS] if self._design_kept and not top else []
        edited = [
            each
            for each in edited
            if (likeness.is_plural or len(each) == 1) and could_be_value(likeness, layout, each[0])
        ]
        options = dict.fromkeys([*edited, *shortlist(likeness, self._past.addresses, layout, top)])
        portraits = {each: portray(layout, each) for each in options}
        is_new = {each: fmean(map(self.places.is_new, _some(each))) for each in portraits}
        # Nodes that wrap one another share their neighbours and their text, and count as one.
        holders: defaultdict[int, set[Cue]] = defaultdict(set)
        for option, portrait in portraits.items():
            if is_new[option]:
                holders[layout.first_word(option[0])] |= portrait.cues.keys() & likeness.cues.keys()
        counts = Counter(cue for each in holders.values() for cue in each)
        found = []
        for option, portrait in portraits.items():
            found.append(
                each := Evidence(
                    option, {"new": is_new[option], "only edit": (option in edited) / (len(edited) or 1)}, {}
                )
            )
            self._add_cues(each, portrait, counts)
            self._add_statements(each, portrait)
            self._add_texts(each, portrait)
            self._add_measures(each, portrait)
            self._add_place(each, counts)
        _add_standing(found, layout)
        none = {
            "none, despite an edit": float(bool(edited)),
            "none": 1.0,
            "none, with its surroundings": self._region_kept,
            "none, as on old pages": float(self._is_familiar),
        }
        found.append(Evidence((), none | {"none, of a list": float(likeness.is_plural)}, {}))
        for each in found:
            for name in each.features.keys() & _OF_DESIGN:
                each.features[name + ", in the old design"] = self._design_kept * each.features[name]
                if name in each.words:
                    each.words[name + ", in the old design"] = each.words[name]
        return found

    def _add_cues(self, found: Evidence, portrait: Portrait, counts: Counter[Cue]) -> None:
        old = self._likeness.cues
        shared: defaultdict[str, list[tuple[float, float, str]]] = defaultdict(list)
        for cue in sorted(portrait.cues.keys() & old.keys()):
            both = old[cue] * portrait.cues[cue]
            shared[cue[0]].append((both / (counts[cue] or 4) ** 0.35, both * old[cue], cue[1]))
        for kind in shared.keys() & _SHARED.keys():
            strength, _, value = max(shared[kind])
            coverage = sum(each[1] for each in shared[kind]) / self._totals[kind]
            found.features[f"same {kind}"] = strength * (1 + coverage) / 2
            found.words[f"same {kind}"] = _SHARED[kind].format(value)
        kinds = {kind for kind, _ in portrait.cues}
        for kind in _CONTRARY:
            if kind in kinds and kind not in shared:
                found.features[f"other {kind}"] = min(1, self._totals[kind])

    def _add_statements(self, found: Evidence, portrait: Portrait) -> None:
        """Where one key held the value on the old pages, it says what text to look for on the new."""
        said, likeness = said_on(self._layout), self._likeness
        for name, old, new in (
            ("stated", likeness.stated, portrait.stated),
            ("echoed", likeness.echoed, portrait.echoed),
        ):
            if not (keys := [key for key in old if key in said]):
                found.features[f"newly {name}"] = max(new.values(), default=0)
                continue
            best, key = max((old[key] * new.get(key, 0) ** 2, key) for key in keys)
            found.features[name] = best
            found.features[f"{name} by all"] = sum(old[key] * new.get(key, 0) for key in keys) / sum(
                map(old.__getitem__, keys)
            )
            found.features[f"no longer {name}"] = max(map(old.__getitem__, keys)) * (not best)
            found.words[name] = found.words[f"{name} by all"] = f"text that the page's {key} repeats"
        exact = (share for key, share in likeness.stated.items() if portrait.stated.get(key) == 1)
        found.features["stated exactly"] = max(exact, default=0)
        found.words["stated exactly"] = found.words.get("stated", "")

    def _add_texts(self, found: Evidence, portrait: Portrait) -> None:
        value, features = portrait.values[0], found.features
        for old, is_same_page in self._examples:
            # On another page than its own, an old value may well turn up as something else.
            name = "same text, on the same page" if is_same_page else "same text"
            alike = dice(_pairs(value), _pairs(old))
            if alike >= _ALIKE and (weight := alike**2 * min(1, len(value) / 8)) > features.get(name, 0):
                features[name] = weight
                found.words[name] = (
                    f"{'the text' if folded(value) == folded(old) else 'text close to'} '{clipped(old, 40)}'"
                )
        if olds := [old for old, _ in self._examples[:6]]:
            features["same kind of text"] = (
                fmean(max(kind_likeness(each, old) for old in olds) for each in portrait.values) - 1
            )

    def _add_measures(self, found: Evidence, portrait: Portrait) -> None:
        old, new, features = self._likeness.measures, portrait.measures, found.features
        for name, (least, most) in self._likeness.ranges.items():
            beyond = max(0, least - new[name], new[name] - most)
            features[f"unlike in {name}"] = beyond if name in OF_LISTS else (beyond + abs(new[name] - old[name])) / 2
        features["far unlike in length"] = max(0, features["unlike in length"] - 1)
        features["newly in the frame"] = new["frame"] * (1 - old["frame"])
        features["newly hidden"] = old["shown"] * (1 - new["shown"])
        features["left out"] = max(0, new["left out"] - old["left out"])
        for name, words in _BOTH.items():
            features[f"both {name}"], found.words[f"both {name}"] = old[name] * new[name], words
        if len(found.option) > 1:
            features["list for list" if self._likeness.is_plural else "list for one"] = 1
            features["items"], features["uneven items"] = new["count"], new["spread"]
            features["mixed items"] = len({self._layout.step[each] for each in found.option}) / len(found.option)
            features["unbroken"] = new["unbroken"] * old["unbroken"] ** 2
            features["much text"] = old["in the prose"] * sqrt(
                sum(map(self._layout.size, found.option)) / (self._layout.size(0) or 1)
            )
        elif self._likeness.ranges["count"][0]:
            features["one for list"] = 1

    def _add_place(self, found: Evidence, counts: Counter[Cue]) -> None:
        """What can be said only while the design is much as it was."""
        layout, places, features, some = self._layout, self.places, found.features, _some(found.option)
        edits = list(map(places.kept, some))
        features["in place"], found.words["in place"] = fmean(map(bool, edits)), max(edits)
        features["named as another"] = fmean(map(places.is_named_as_another, some))
        found.words["only edit"] = max(edits)
        features["own name"] = fmean(layout.address(each).step in self._likeness.own_addresses for each in some)
        features["other tag"] = layout.tag[some[0]] not in places.tags
        features["new locale"] = fmean(
            layout.locale(each) not in self._past.addresses or places.is_reworded(each) for each in some
        )
        features["own name, in a new place"] = features["own name"] * features["new"]
        if (tag := layout.tag[some[0]]) in places.tags and counts["tag", tag] == 1:
            features["only newcomer"] = features["new"]
            found.words["only newcomer"] = f"its tag, as the only new {tag}"


def _add_standing(found: list[Evidence], layout: Layout) -> None:
    """How a list stands to the others: it may be one group of a longer list, or take in strays."""
    lists = {each.option: set(map(layout.first_word, each.option)) for each in found if len(each.option) > 1}
    placed = {each.option: each.features["in place"] + each.features["own name"] for each in found}
    for each in found:
        if each.features["new locale"] == 1 and len({layout.step[number] for number in each.option}) == 1:
            placed[each.option] = max(placed[each.option], 1)
    for each in found:
        ours, step = set(map(layout.first_word, each.option)), layout.locale(each.option[0])
        longer = [option for option, theirs in lists.items() if ours < theirs]
        each.features["part of a list"] = float(bool(longer))
        each.features["part of an even list"] = float(
            any(set(map(layout.locale, option)) == {step} for option in longer)
        )
        each.features["newcomers left out"] = float(
            any(placed[option] >= max(placed[each.option], 1) for option in longer)
        )


def _some(option: Option) -> Option:
    return option if len(option) < 4 else (option[0], option[len(option) // 2], option[-1])


@lru_cache(maxsize=4096)
def _pairs(text: str) -> frozenset[str]:
    """Neighbouring letters, which compare texts in any script."""
    letters = folded(text)
    return frozenset(letters[start : start + 2] for start in range(max(1, len(letters) - 1)))
