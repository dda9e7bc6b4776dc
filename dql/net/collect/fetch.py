"""`dql.fetch`: checks its options, and puts a crawl together from them."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from dql.language.errors import Error
from dql.net.collect.crawl import Crawl, Rules
from dql.net.collect.crawl import Fetched as Fetched
from dql.net.collect.folder import Folder
from dql.net.collect.frontier import Frontier
from dql.net.collect.links import check_selector
from dql.net.collect.politeness import PacedClient, RobotsClient
from dql.net.collect.requests import Requests
from dql.net.collect.target import Target
from dql.net.cookies import Cookie, read_cookies
from dql.net.http import Client, parse
from dql.net.identity import Identity, trusted_origins
from dql.sources.document import Limits, check_limits
from dql.sources.urls import is_url
from dql.util.text import os_cause

if TYPE_CHECKING:
    from dql.net.collect.render import Renderer

_MOST_PAGES = 1000


def fetch(
    urls: str | Iterable[str],
    output: str | os.PathLike[str],
    *,
    follow: str | None = None,
    sitemap: bool = False,
    max_pages: int | None = None,
    headers: Mapping[str, str] | None = None,
    cookies: str | os.PathLike[str] | None = None,
    user_agent: str | None = None,
    keep_errors: bool = False,
    delay: float = 1,
    ignore_robots: bool = False,
    again: bool = False,
    render: bool = False,
    wait_for: str | None = None,
    click: str | None = None,
    max_clicks: int = 50,
    no_sandbox: bool = False,
    timeout: float = Limits().seconds,
    max_document_size: int = Limits().size,
    on_progress: Callable[[Fetched], None] | None = None,
) -> Fetched:
    """Save pages to a folder, or to a WARC if `output` ends in .warc or .warc.gz.

    The options are those of `dql fetch`. `on_progress` is called at the start and after each URL.
    """
    limits, path = Limits(max_document_size, timeout), os.fspath(output)
    check_limits(limits)
    if not (0 <= delay < 1e15 and max_clicks >= 0):
        raise Error("the delay and the number of clicks must be 0 or more")
    if max_pages is not None and not max_pages >= 1:
        raise Error("the number of pages must be 1 or more")
    if not render and (click is not None or wait_for is not None or no_sandbox):
        raise Error("--click, --wait-for and --no-sandbox need a browser", None, "add --render")
    if not (headers is None or (isinstance(headers, Mapping) and all(isinstance(v, str) for v in headers.values()))):
        raise Error("headers are a dict of text", None, 'write headers={"Accept-Language": "de"}')
    if follow is not None:
        check_selector(follow)
    if not (frontier := Frontier([urls] if isinstance(urls, str) else urls, sitemap, has_routes=render)):
        raise Error("there are no URLs to fetch")
    is_crawl = bool(follow or sitemap)
    rules = Rules(follow, is_crawl, max_pages or (_MOST_PAGES if is_crawl else math.inf), again, keep_errors)
    identity = Identity(frontier.given, user_agent, headers, [] if cookies is None else _cookies(cookies, frontier))
    client = (PacedClient if ignore_robots else RobotsClient)(
        limits, identity, delay, frontier.hosts if is_crawl else ()
    )
    renderer = _renderer(client, wait_for, click, max_clicks, no_sandbox) if render else None
    with closing(Requests(client, renderer)) as requests:
        requests.open()
        with _writing(path), closing(_target(path)) as target:
            fetched = Crawl(frontier, requests, target, rules).run(on_progress or (lambda _: None))
    if sitemap and not (fetched.saved or fetched.skipped or fetched.kept or fetched.errors):
        first = [f"the first, {url}, is {reason}" for url, reason in fetched.passed_over.items()][:1]
        raise Error("the sitemaps list no page that can be fetched", None, *first)
    return fetched


def _cookies(path: str | os.PathLike[str], frontier: Frontier) -> list[Cookie]:
    """Without its login, a crawl would save the sign-in form for every page, and succeed."""
    if not isinstance(path, str | os.PathLike):
        raise Error("cookies are the path of a file", None, 'for one cookie, write headers={"Cookie": "name=value"}')
    cookies = read_cookies(os.fspath(path))
    origins = [parse(origin) for url in frontier.hosts.values() for origin in trusted_origins(url)]
    if origins and not any(cookie._replace(path="/").is_for(origin) for cookie in cookies for origin in origins):
        raise Error(f"{os.fspath(path)} has no cookie for {origins[0].hostname} that is still valid")
    return cookies


def _renderer(client: Client, wait_for: str | None, click: str | None, max_clicks: int, no_sandbox: bool) -> Renderer:
    try:
        from dql.net.collect.render import Renderer
    except ImportError:
        raise Error("rendering needs Playwright", None, "install DQL's render extra: pip install '.[render]'") from None
    return Renderer(client, wait_for, click, max_clicks, no_sandbox)


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"cannot write {path}: {os_cause(error)}") from None


def _target(path: str) -> Target:
    if path in ("", "-") or "\0" in path or is_url(path) or re.search(r"(?i)(?<!\.warc)\.(gz|zst|zip|wacz|tar)$", path):
        raise Error("pages are saved to a local folder, or to a file that ends in .warc or .warc.gz")
    if not path.lower().endswith((".warc", ".warc.gz")):
        return Folder(path)
    from dql.net.collect.warc import Warc

    return Warc(path)
