"""Runs `dql ui`, and asks it things as its page would."""

import http.client
import json
import signal
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from tests.support.commands import DQL, environment


class Workbench:
    def __init__(self, address):
        self.address = address
        self.port, self.root = urlsplit(address).port, urlsplit(address).path

    def send(self, path, body=None, **headers):
        """The response, with its `text` read."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def ask(self, name, **arguments):
        return json.loads(self.send(f"{self.root}api/{name}", json.dumps(arguments)).text)

    def open_in(self, tab):
        """Afresh, as the server keeps the last tab's work."""
        self.ask("keep", work=None, time=0)
        tab.goto(self.address)
        tab.wait_for_selector("#page")
        return tab


def saved(tab):
    return tab.frame_locator("#page")


def column(tab, number=1):
    """The cells of a column of the rows, counted from 0."""
    return tab.locator(f"#rows:not([inert]) td:nth-child({number + 1})")


def use_tool(tab, name):
    tab.locator("#tools").get_by_text(name).click()


@contextmanager
def workbench(folder, *arguments, browser=""):
    command = [DQL, "ui", *arguments, *["--no-browser"] * (not browser)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment(BROWSER=browser), **pipes) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield Workbench(address)
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
            assert "Traceback" not in errors, errors
            assert process.returncode == 130
        finally:
            process.kill()
