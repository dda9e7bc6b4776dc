"""One run of `dql fetch`: visits URLs ahead of time, and saves what they give in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

from dql.language.errors import DocumentError
from dql.net.background import LOOK_AHEAD
from dql.net.collect.frontier import Frontier, Visit
from dql.net.collect.links import links, sitemap_entries
from dql.net.collect.politeness import Forbidden, OtherHost
from dql.net.collect.requests import Answer, Requests
from dql.net.collect.target import Snapshot, Target
from dql.sources.document import EMPTY_BODY, Unreadable
from dql.sources.responses import Response
from dql.util.text import os_cause

_DEEPEST_SITEMAP = 5


class Fetched(NamedTuple):
    """What became of each URL."""

    saved: list[str]
    skipped: list[str]  # The target had these.
    errors: list[DocumentError]
    total: int  # It grows as links are found.
    kept: list[str]  # With `keep_errors`: the target holds their response, which is no page.
    passed_over: dict[str, str]  # Links that gave nothing to save, and why.
    unvisited: list[str]  # Left when `max_pages` was reached.

    @property
    def done(self) -> int:
        """How many of the `total` have been dealt with."""
        return len(self.saved) + len(self.skipped) + len(self.errors) + len(self.kept) + len(self.passed_over)


class Rules(NamedTuple):
    follow: str | None
    is_crawl: bool  # It finds URLs by itself, through links or sitemaps.
    max_pages: float
    again: bool
    keep_errors: bool


class Crawl:
    def __init__(self, frontier: Frontier, requests: Requests, target: Target, rules: Rules) -> None:
        self._frontier, self._requests, self._target, self._rules = frontier, requests, target, rules
        self._fetched = Fetched([], [], [], 0, [], {}, [])
        self._running: deque[tuple[Visit, Future[Answer] | Snapshot]] = deque()
        self._reached: set[str] = set()  # Where this run's pages are, after redirects.
        self._last = {frontier.key(each.response.requested or ""): each for each in target.snapshots}
        pages = [] if rules.again else [each for each in target.snapshots if not each.reason_to_pass]
        self._had = {frontier.key(each.response.url): each for each in pages if rules.is_crawl}
        self._had |= {frontier.key(each.response.requested or ""): each for each in pages}

    def run(self, report: Callable[[Fetched], None]) -> Fetched:
        """Raises OSError if the target cannot be written."""
        report(self._progress())
        for visit, pending in self._visits():
            try:
                if isinstance(pending, Snapshot):
                    self._resume(visit, pending)
                else:
                    self._take(visit, pending.result())
            except (Forbidden, OtherHost) as refusal:
                reason = "forbidden by robots.txt" if isinstance(refusal, Forbidden) else "on another host"
                self._pass_over(visit, reason, str(refusal))
            except Unreadable as problem:
                self._fetched.errors.append(DocumentError(visit.name, str(problem)))
            report(self._progress())
        left = [*self._frontier.pages, *self._frontier.sitemaps]
        self._fetched.unvisited.extend(visit.name for visit in left if visit.key not in self._reached)
        self._fetched.passed_over.update(dict.fromkeys(sorted(self._frontier.elsewhere), "on another host"))
        return self._progress()

    def _progress(self) -> Fetched:
        waiting = min(len(self._running) + len(self._frontier), self._room)
        return self._fetched._replace(total=self._fetched.done + waiting)

    @property
    def _room(self) -> int:
        """Pages that were there already count, so a resumed crawl ends where an unbroken one would."""
        return int(min(self._rules.max_pages - len(self._fetched.saved) - len(self._fetched.skipped), 1e15))

    def _visits(self) -> Iterator[tuple[Visit, Future[Answer] | Snapshot]]:
        pages, sitemaps = self._frontier.pages, self._frontier.sitemaps
        while True:
            while pages and len(self._running) < min(LOOK_AHEAD, self._room):
                visit = pages.popleft()
                if not (self._rules.is_crawl and self._is_reached(visit)):
                    self._running.append((visit, self._had.get(visit.key) or self._requests.page(visit.address)))
            if self._running:
                yield self._running.popleft()
            elif sitemaps and self._room:  # Only now, as a large site's are not all needed.
                visit = sitemaps.popleft()
                yield visit, self._requests.file(visit.address)
            else:
                return

    def _is_reached(self, visit: Visit) -> bool:
        return visit.key in self._reached and not self._has_failure(visit)

    def _has_failure(self, visit: Visit) -> bool:
        """If so, only a page saved under this very URL supersedes it."""
        last = self._last.get(visit.key)
        return bool(last and last.reason_to_pass)

    def _resume(self, visit: Visit, snapshot: Snapshot) -> None:
        if self._arrive(snapshot.response):
            self._fetched.skipped.append(visit.name)
            self._follow(snapshot.response, snapshot.read)

    def _take(self, visit: Visit, answer: Answer) -> None:
        with answer.body as file:
            file.seek(0)
            body = file.read()
        last = self._last.get(visit.key)
        # The spelling that the target knows, so that readers see which snapshot this one supersedes.
        response = answer.response._replace(requested=last.response.requested if last else visit.name)
        if visit.sitemap_depth:
            self._take_sitemap(visit, response, body, answer.failure)
        elif reason := response.reason_to_pass(body):
            self._take_other(visit, response, body, reason, answer.failure or EMPTY_BODY)
        else:
            self._take_page(visit, response, body)

    def _take_page(self, visit: Visit, response: Response, body: bytes) -> None:
        if not self._has_failure(visit) and self._rules.is_crawl:
            key = self._frontier.key(response.url)
            if key in self._had:
                return self._resume(visit, self._had[key])
            if key in self._reached:
                return None
        self._arrive(response)
        self._target.save(response, body)
        self._fetched.saved.append(visit.name)
        return self._follow(response, lambda: body)

    def _take_other(self, visit: Visit, response: Response, body: bytes, reason: str, cause: str) -> None:
        if not self._rules.keep_errors:
            if reason != "other type":
                raise Unreadable(cause)
            return self._pass_over(visit, "of another type", cause)
        if reason == "other type" and response.may_be_markup():
            response = response.relabelled("application/unknown")  # Without its body, nothing else would tell.
        last = self._last.get(visit.key)
        if self._rules.again or not (last and (last.response.status, last.reason_to_pass) == (response.status, reason)):
            self._target.save(response, body if reason == "error" else b"")
        return self._fetched.kept.append(visit.name)

    def _take_sitemap(self, visit: Visit, response: Response, body: bytes, failure: str | None) -> None:
        if failure:
            raise Unreadable(failure)
        entries, is_index = sitemap_entries(response, body, self._requests.limits)
        if is_index and visit.sitemap_depth >= _DEEPEST_SITEMAP:
            raise Unreadable("it lies too many sitemap indexes deep")
        self._frontier.add_found(response.url, entries, visit.sitemap_depth + 1 if is_index else 0)

    def _arrive(self, response: Response) -> bool:
        """Whether the page is new to this run. In a crawl, links that redirect to one page give it once."""
        key = self._frontier.key(response.url)
        is_new = key not in self._reached or not self._rules.is_crawl
        self._reached.add(key)
        return is_new

    def _follow(self, response: Response, read: Callable[[], bytes]) -> None:
        if self._rules.follow:
            try:
                found = links(response, read(), self._rules.follow, self._requests.limits)
            except (Unreadable, OSError) as problem:
                cause = os_cause(problem) if isinstance(problem, OSError) else problem
                raise Unreadable(f"it is saved, but its links cannot be read: {cause}") from None
            self._frontier.add_found(response.url, found)

    def _pass_over(self, visit: Visit, reason: str, cause: str) -> None:
        """For a URL that the user gave, that is a failure."""
        if visit.is_given:
            self._fetched.errors.append(DocumentError(visit.name, cause))
        else:
            self._fetched.passed_over[visit.name] = reason
