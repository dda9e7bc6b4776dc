"""The main flows in Firefox. Playwright cannot drive Debian's build, so Mozilla's own client does."""

import shutil
import subprocess
from contextlib import contextmanager, suppress

import pytest
from marionette_driver import By, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.support.commands import eventually
from tests.support.environment import need
from tests.support.films import FILMS

WRITERS = [each[2] for each in FILMS]
ROWS = "#rows:not([inert]) td:nth-child(2)"


class Window:
    def __init__(self, client):
        self.client = client

    @contextmanager
    def _within(self, selector):
        """A selector that starts with "page " is for the saved page."""
        if selector.startswith("page "):
            self.client.switch_to_frame(self.client.find_element(By.ID, "page"))
        try:
            yield selector.removeprefix("page ")
        finally:
            self.client.switch_to_frame()

    def texts(self, selector):
        with suppress(errors.MarionetteException), self._within(selector) as css:
            return [each.get_property("textContent") for each in self.client.find_elements(By.CSS_SELECTOR, css)]

    def expect(self, selector, texts):
        with suppress(AssertionError):
            eventually(lambda: self.texts(selector) == texts, 60)
        assert self.texts(selector) == texts

    def click(self, selector):
        eventually(lambda: self.texts(selector), 60)
        with self._within(selector) as css:
            self.client.find_element(By.CSS_SELECTOR, css).click()

    def type(self, selector, *keys):
        self.client.find_element(By.CSS_SELECTOR, selector).send_keys(*keys)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    need(program, "firefox is not on PATH")
    profile = tmp_path_factory.mktemp("profile")
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\nuser_pref("network.dns.disabled", true);\n')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            eventually(lambda: port.exists() and port.read_text(), 120)
            client = Marionette("127.0.0.1", int(port.read_text()))
            client.start_session()
            client.set_window_rect(width=1300, height=900)
            yield client
            client.delete_session()
        finally:
            process.kill()


@pytest.fixture
def window(firefox, film_site):
    firefox.switch_to_window(firefox.open(type="tab")["handle"])
    film_site.ask("keep", work=None, time=0)
    firefox.navigate(film_site.address)
    (opened := Window(firefox)).expect("#page-name", ["0.html"])
    yield opened
    firefox.switch_to_window(firefox.close()[0])


def test_a_query_and_a_row_that_leads_to_its_node(window):
    window.type("#query", "SELECT text WHERE .phone")
    window.expect("#status", ["4 matches in 4 of 4 documents"])
    window.click("#rows tr:nth-child(3) > :last-child")
    window.expect("page [data-dql-chosen][data-dql-match]", ["Phone: 555-0102"])
    window.click("[data-copy=assert]")
    window.expect("[data-copy=assert]", ["✓"])
    window.client.go_back()
    window.expect("page [data-dql-match]", ["Phone: 555-0100"])


def test_a_record_is_picked_reloaded_and_undone(window):
    window.click("#tools label:last-child")
    window.click("page .credit + .credit a")
    window.expect(ROWS, WRITERS)
    window.click(".offers [value='@href']")
    window.expect(ROWS, [f"/w{n}" for n in range(4)])
    window.client.refresh()
    window.expect(ROWS, [f"/w{n}" for n in range(4)])
    window.type("#query", Keys.CONTROL, "z")
    window.expect(ROWS, WRITERS)


def test_selectors_and_essence(window):
    window.click("page .cast tr:nth-child(3) a")
    window.click("#ranking h2:last-of-type + .card")
    window.expect("page [data-dql-match]", FILMS[0][3])
    window.click("#tools label:nth-child(2)")
    window.click("page .takings")
    window.expect(ROWS, [each[-1] for each in FILMS])
    window.expect("page [data-dql-subtree]", [FILMS[0][-1]])
