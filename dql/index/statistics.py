"""What the index knows about a corpus as a whole: its names, and its merged structure."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from dql.index.pack import Pack, viewing
from dql.index.pattern import Pattern
from dql.index.summary import FIRST_PATH
from dql.language.css import identifier

Part = tuple[Pack, list[int]]  # A pack, and those of its documents that belong to the corpus.

_KINDS = ("tag", "id", "class", "attribute")


@dataclass
class Outline:
    """The elements that have the same tag and classes, under the same ancestors, in every page."""

    label: str
    share: float = 0  # Of the documents, those that have one.
    per_document: float = 0  # How many those documents have, on average.
    children: list[Outline] = field(default_factory=list)


def names(parts: Sequence[Part]) -> dict[str, dict[str, float]]:
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in _KINDS}
    for pack, documents in parts:
        tables = pack.database
        with viewing(pack.connection, "chosen", {"doc": array("i", documents)}):
            found = pack.columns(
                f"""WITH used AS (
                    SELECT DISTINCT label, doc FROM {tables}.postings SEMI JOIN chosen USING (doc)
                    JOIN (SELECT rowid + {FIRST_PATH} AS path, label FROM {tables}.paths) USING (path)
                ), words AS (
                    SELECT rowid AS label, 'tag' AS kind, tag AS name FROM {tables}.labels
                    UNION SELECT rowid, 'class', unnest(regexp_split_to_array(classes, '\\s')) FROM {tables}.labels
                    UNION SELECT rowid, 'attribute', unnest(string_split(attributes, ' ')) FROM {tables}.labels
                )
                SELECT kind, name, count(DISTINCT doc) FROM used JOIN words USING (label) WHERE name <> '' GROUP BY ALL
                UNION ALL SELECT 'id', id, count(DISTINCT doc)
                FROM {tables}.anchors SEMI JOIN chosen USING (doc) GROUP BY id"""
            )
        for kind, name, count in zip(*found, strict=True):
            counts[kind][name] += count
    total = sum(len(documents) for _, documents in parts)
    ranked = {kind: sorted(counts[kind].items(), key=lambda pair: (-pair[1], pair[0])) for kind in _KINDS}
    return {kind: {name: count / total for name, count in ranked[kind]} for kind in _KINDS}


def outline(parts: Sequence[Part], tops: Pattern | None = None) -> list[Outline]:
    """From the roots, or from the outermost matches of `tops`, which must have no ids."""
    numbers: dict[tuple[int, str, str], int] = {}  # A branch's, by its parent's, its tag and its classes.
    having, elements = Counter[int](), Counter[int]()
    ids: Counter[tuple[int, str]] = Counter()
    for pack, documents in parts:
        branches, tables = _branches(pack, tops, numbers), pack.database
        columns = {"path": array("i", branches), "branch": array("i", branches.values())}
        with (
            viewing(pack.connection, "chosen", {"doc": array("i", documents)}),
            viewing(pack.connection, "merged", columns),
        ):
            ours = "SEMI JOIN chosen USING (doc) JOIN merged USING (path) GROUP BY ALL"
            totals = pack.columns(f"SELECT branch, count(DISTINCT doc), sum(n)::BIGINT FROM {tables}.postings {ours}")
            marks = pack.columns(f"SELECT branch, id, count(*) FROM {tables}.anchors {ours}")
        for branch, count, size in zip(*totals, strict=True):
            having[branch] += count
            elements[branch] += size
        ids.update({(branch, name): count for branch, name, count in zip(*marks, strict=True)})
    usual_ids = {branch: name for (branch, name), count in ids.items() if count > 0.9 * elements[branch]}
    total = sum(len(documents) for _, documents in parts)
    made = {-1: Outline("")}
    for (parent, tag, classes), branch in numbers.items():
        if having[branch]:
            label = tag + (f"#{identifier(usual_ids[branch])}" if branch in usual_ids else "") + classes
            made[branch] = Outline(label, having[branch] / total, elements[branch] / having[branch])
            made[parent].children.append(made[branch])
    for each in made.values():
        each.children.sort(key=lambda child: -child.share)
    return made[-1].children


def _branches(pack: Pack, tops: Pattern | None, numbers: dict[tuple[int, str, str], int]) -> dict[int, int]:
    """The branch of each path that is in the outline."""
    spelt = [
        (tag, "".join(f".{identifier(name)}" for name in sorted(set((classes or "").split()))))
        for tag, classes, _ in pack.labels
    ]
    starts = set(pack.accepted(tops)) if tops else None
    branches: dict[int, int] = {}
    for path, (parent, label) in enumerate(pack.paths):
        if path >= FIRST_PATH and (parent in branches or starts is None or path in starts):
            branches[path] = numbers.setdefault((branches.get(parent, -1), *spelt[label]), len(numbers))
    return branches
