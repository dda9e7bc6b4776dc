"""Lines up the children of like elements, so that each column holds what plays one part."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from dql.dom.tree import TEXT
from dql.learn.templates.clustering import overlap
from dql.learn.templates.pieces import RUN, Piece

_WIDEST = 150  # Aligning is quadratic in the number of children that are no records.
_LARGE_BLOCK = 12  # Texts.
_STEADY = {"p": 1, "td": 0.55}  # The share of parents with the usual number of them, at which they are no list.


@dataclass
class Run:
    """One child, or the children of one parent that repeat."""

    pieces: list[Piece]
    repeats: bool
    label: str  # The label that it opens with.
    after: str  # The label just before it.
    traits: frozenset[str]


@dataclass
class Column:
    runs: dict[Piece, Run] = field(default_factory=dict)  # By parent.
    examples: list[Run] = field(default_factory=list)

    def add(self, parent: Piece, run: Run) -> None:
        self.runs[parent] = run
        is_new = all((run.label, run.after, run.traits) != (old.label, old.after, old.traits) for old in self.examples)
        if is_new and len(self.examples) < 4:
            self.examples.append(run)


def align(parents: list[Piece], recurring: frozenset[str]) -> list[Column]:
    """`recurring` holds the texts that many pages have."""
    labels = _landmarks(parents, recurring)
    repeating = _repeating_kinds(parents, labels)
    rows = {parent: _runs(parent, labels, repeating, recurring)[:_WIDEST] for parent in parents}
    # Labels that share a parent are different parts. Others may be one part's frequent values.
    company: dict[str, set[Piece]] = defaultdict(set)
    for parent, runs in rows.items():
        for run in runs:
            company[run.label].add(parent)
    columns: list[Column] = []
    for parent in sorted(parents, key=lambda each: -len(rows[each])):
        columns = _merge(columns, parent, rows[parent], company)
    return _join_moved(columns)


def _landmarks(parents: list[Piece], recurring: frozenset[str]) -> dict[Piece, str]:
    """What tells a child from its siblings on every page: the words or the icon that it opens with."""
    labels = {}
    openings = Counter(child.opening for parent in parents for child in parent.children)
    for parent in parents:
        leads = Counter(child.lead for child in parent.children)
        icons = Counter(child.icon for child in parent.children)
        for child in parent.children:
            is_label = child.lead in recurring or child.lead.endswith((":", "："))
            if child.opening and openings[child.opening] > 1:
                labels[child] = child.opening
            elif child.icon and icons[child.icon] == 1 and len(child.texts) == 1 and len(icons) > 1:
                labels[child] = child.icon
            elif is_label and leads[child.lead] == 1 and child.could_be_label:
                labels[child] = child.lead
    # Where most rows of a kind have a label, the first text of the others is a rare label.
    kinds: dict[str, list[Piece]] = defaultdict(list)
    for parent in parents:
        for child in parent.children:
            kinds[child.step].append(child)
    for step, pieces in kinds.items():
        if step != TEXT and len(pieces) > len(parents) and 2 * sum(each in labels for each in pieces) > len(pieces):
            labels |= {each: each.lead for each in pieces if each.could_be_label and each not in labels}
    return labels


def _kind(piece: Piece, parent: Piece) -> str:
    """Records may differ in a class such as `odd` or `featured`, so only the one that most siblings share counts."""
    if len(piece.marks) == 0 or piece.tag in ("li", "tr", "option"):
        return piece.tag
    shared = piece.page.remember(
        ("marks", parent), lambda: Counter((each.tag, mark) for each in parent.children for mark in each.marks)
    )
    return piece.tag + max(piece.marks, key=lambda mark: shared[piece.tag, mark])


def _repeating_kinds(parents: list[Piece], labels: dict[Piece, str]) -> set[str]:
    members: dict[str, list[Piece]] = defaultdict(list)
    counts: dict[str, Counter[Piece]] = defaultdict(Counter)
    labelled: dict[str, list[str]] = defaultdict(list)
    for parent in parents:
        previous = None
        for child in parent.children:
            if child.tag != TEXT and (child.texts or child.values or child.tag == "td"):
                kind = _kind(child, parent)
                members[kind].append(child)
                counts[kind][parent] += 1
                if bearer := next((each for each in (child, previous) if each in labels), None):
                    labelled[kind] += [labels[bearer]] * (bearer is child or _is_bare(bearer))
            previous = child
    repeating = set()
    for kind, pieces in members.items():
        numbers = Counter(counts[kind].values())
        # Two on the odd page are a slip, or two different blocks, and no list.
        is_block = len(pieces[0].texts) > _LARGE_BLOCK and not all(_ends_in_list(each) for each in pieces)
        needed = numbers.total() / 2 if is_block else min(2, numbers.total() / 4)
        is_single = sum(count > 1 for count in counts[kind].values()) < needed
        # One label alone opens a list, as in `Tags: a, b`.
        are_rows = len(labelled[kind]) >= 0.4 * len(pieces) and len(set(labelled[kind])) > 1
        if is_single or (are_rows and not _are_frequent(pieces, labels)):
            continue
        is_item = pieces[0].tag in ("li", "tr", "option", "article", RUN)
        count_varies = max(numbers.values()) < _STEADY.get(kind, 0.85) * numbers.total()
        has_parts = min(len(each.texts) for each in pieces) > 1 and kind != pieces[0].tag
        is_long = max(numbers) >= 3 and (is_item or has_parts) and pieces[0].tag != "td"
        if (count_varies or (is_long and not _keep_their_places(pieces, counts[kind]))) and _are_alike(pieces):
            repeating.add(kind)
    return repeating


def _keep_their_places(pieces: list[Piece], counts: Counter[Piece]) -> bool:
    """Whether texts that come again do so in one position, as in a menu or a row of facts."""
    places: dict[str, list[int]] = defaultdict(list)
    for piece, place in zip(pieces, (place for count in counts.values() for place in range(count)), strict=True):
        places[piece.lead].append(place)
    settled = sum(len(each) for lead, each in places.items() if lead and len(each) > 1 and len(set(each)) == 1)
    return 2 * settled > len(pieces) and max(counts.values()) <= _LARGE_BLOCK


def _ends_in_list(piece: Piece) -> bool:
    return bool(piece.marks and piece.children) and piece.children[-1].tag in ("ul", "ol")


def _is_bare(piece: Piece | None) -> bool:
    return piece is not None and len(piece.texts) == 1


def _are_frequent(pieces: list[Piece], labels: dict[Piece, str]) -> bool:
    """Whether these seeming labels are the names of records that several pages list: a label has varying values."""
    contents: dict[str, set[int]] = defaultdict(set)
    for piece in pieces:
        if piece not in labels or _is_bare(piece):
            return False
        contents[labels[piece]].add(piece.content)
    return all(len(each) == 1 for each in contents.values())


def _are_alike(pieces: list[Piece]) -> bool:
    insides = [piece.inside for piece in pieces]
    counts = Counter(step for inside in insides for step in inside)
    usual = frozenset(step for step, count in counts.items() if 2 * count > len(pieces))
    return sum(overlap(inside, usual) >= 0.4 or inside == usual for inside in insides) >= 0.7 * len(pieces)


def _runs(parent: Piece, labels: dict[Piece, str], repeating: set[str], recurring: frozenset[str]) -> list[Run]:
    runs: list[Run] = []
    repeats: dict[str, Run] = {}
    after = ""
    for child in parent.children:
        kind = TEXT if child.tag == TEXT else _kind(child, parent)
        if kind in repeats:
            repeats[kind].pieces.append(child)
            continue
        is_separator = child.tag == TEXT and not any(map(str.isalnum, child.lead))
        if is_separator and repeats:
            continue
        label = "" if kind in repeating else labels.get(child, "")
        traits = child.shape | recurring.intersection(child.texts)
        runs.append(Run([child], kind in repeating, label, "" if label else after, traits))
        if kind in repeating:
            repeats[kind] = runs[-1]
        if child.texts and not is_separator:
            after = label if _is_bare(child) and label == child.lead else ""
    return runs


def _fit(run: Run, other: Run, company: dict[str, set[Piece]]) -> float:
    """How surely two runs play the same part. At 0 or below they do not."""
    mine, theirs = run.pieces[0], other.pieces[0]
    if mine.tag != theirs.tag or run.repeats != other.repeats:
        return 0
    score = 0.2 + 2 * overlap(run.traits, other.traits) + (mine.step == theirs.step)
    if mine.marks and theirs.marks and set(mine.marks).isdisjoint(theirs.marks):
        score -= 1
    for one, another in ((run.label, other.label), (run.after, other.after)):
        if one and one == another:
            score += 3
        elif one in other.traits or another in run.traits:
            continue  # Blocks of several labelled values, of which the first is optional.
        elif one and another and (one.endswith(":") or not company[one].isdisjoint(company[another])):
            return 0
    return score


def _merge(columns: list[Column], parent: Piece, runs: list[Run], company: dict[str, set[Piece]]) -> list[Column]:
    """Add one parent's runs by the best alignment that keeps both orders."""
    fits = [[max(_fit(run, other, company) for other in column.examples) for run in runs] for column in columns]
    best = [[0.0] * (len(runs) + 1) for _ in range(len(columns) + 1)]
    for i in reversed(range(len(columns))):
        for j in reversed(range(len(runs))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + fits[i][j])
    merged = []
    i = j = 0
    while j < len(runs):
        if i < len(columns) and fits[i][j] > 0 and best[i][j] == best[i + 1][j + 1] + fits[i][j]:
            columns[i].add(parent, runs[j])
            merged.append(columns[i])
            i, j = i + 1, j + 1
        elif i < len(columns) and best[i][j] == best[i + 1][j]:
            merged.append(columns[i])
            i += 1
        else:
            merged.append(Column())
            merged[-1].add(parent, runs[j])
            j += 1
    return (merged + columns[i:])[: 2 * _WIDEST]


def _join_moved(columns: list[Column]) -> list[Column]:
    """Parts with a label or a name may come in any order."""
    kept: list[Column] = []
    by_label: dict[tuple[str, str, str, bool], Column] = {}
    for column in columns:
        run = column.examples[0]
        first = by_label.setdefault((run.pieces[0].step, run.label, run.after, run.repeats), column)
        is_named = run.label or run.after or run.pieces[0].marks
        if first is not column and is_named and first.runs.keys().isdisjoint(column.runs):
            first.runs |= column.runs
        else:
            kept.append(column)
    return kept
