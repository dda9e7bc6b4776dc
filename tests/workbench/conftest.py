import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import films
from tests.support.environment import ROOT, need
from tests.support.workbench import workbench

_PATIENCE = 60_000


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The sample site, less its changed copy."""
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "corpora", folder / "corpora", ignore=shutil.ignore_patterns("today"))
    return folder


@pytest.fixture(scope="module")
def corpora(folder):
    with workbench(folder, "corpora") as running:
        yield running


@pytest.fixture(scope="module")
def film_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    for name, markup in films.PAGES.items():
        (folder / name).write_text(markup)
    with workbench(folder, ".") as running:
        yield running


@pytest.fixture
def film(tab, film_site):
    """The workbench on the first film, with no earlier test's work."""
    return film_site.open_in(tab)


# Playwright keeps an event loop running in this thread, which other tests must not meet.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    need(program, "chromium is not on PATH")
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as driver:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield driver.chromium.launch(executable_path=program, args=[only_loopback])


@pytest.fixture
def tab(browser):
    viewport, permissions = {"width": 1300, "height": 800}, ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport=viewport, permissions=permissions) as context:
        context.set_default_timeout(_PATIENCE)
        page, crashes = context.new_page(), []
        page.on("pageerror", lambda error: crashes.append(error))
        yield page
        assert crashes == []
