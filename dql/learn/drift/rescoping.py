"""A second look at the fields of a broken scope, inside its repair."""

from __future__ import annotations

from dql.learn.drift.findings import BROKEN, Finding
from dql.learn.drift.mending import repaired
from dql.learn.drift.profile import Past, Profile


def in_repaired_scopes(past: Past, scopes: list[int | None], found: list[Finding], engine: str) -> Past | None:
    """The selectors as they would be with their scopes repaired. Only those inside such a scope keep a profile."""
    probes, profiles = list(past.probes), list[Profile | None]([None] * len(past.probes))
    for place, (probe, scope, profile) in enumerate(zip(past.probes, scopes, past.profiles, strict=True)):
        if scope is not None and (outer := probes[scope]) is not past.probes[scope]:
            *before, last = outer.hops
            own = probe.hops[len(before) :]
            hops = (*before, last.replace(quantifier=own[0].quantifier), *own[1:])
            probes[place] = probe._replace(hops=hops, labels=outer.labels + probe.labels[len(outer.hops) :])
            profiles[place] = profile and profile._replace(probe=probes[place])
        elif place in scopes and (repair := found[place].repair):
            probes[place] = repaired(probe, repair, engine)
    return past._replace(probes=probes, profiles=profiles) if any(profiles) else None


def rejudged(before: Finding, after: Finding) -> Finding:
    """A field in a broken scope, given what it does in the repaired one."""
    own = [page for page in after.pages if page.verdict in BROKEN and not (page.is_of_scope or page.is_of_page)]
    if not own:
        is_sound = after.total and before.verdict in BROKEN and not before.repair
        said = f"; with that repaired, it is filled in {after.filled:,} of {after.total:,}"
        is_of_scope = any(page.is_of_scope and page.reason == before.reason for page in before.pages)
        return before._replace(reason=before.reason + said) if is_sound and is_of_scope else before
    said = "with its scope repaired, "
    # A page's own repair starts from the document, so it may rest on neither scope.
    pages = {page.doc: page for page in before.pages} | {
        page.doc: page._replace(reason=said + page.reason, repair=None) for page in own
    }
    reason = said + after.reason
    return after._replace(filled=before.filled, total=before.total, reason=reason, pages=tuple(pages.values()))
