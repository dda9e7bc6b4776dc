"""A web site on the loopback address, which remembers what it was asked."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock


def reply(body="", status=200, content_type="text/html", **headers):
    """A page that always answers the same. In a header's name, _ stands for -."""
    data = body if isinstance(body, bytes) else body.encode()

    def answer(request):
        request.send_response(status)
        for name, value in ({"Content_Type": content_type, "Content_Length": len(data)} | headers).items():
            request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        if request.command != "HEAD":
            request.wfile.write(data)

    return answer


def redirect(location):
    return reply(status=302, Location=location)


def in_turn(*answers):
    remaining = iter(answers)
    return lambda request: next(remaining, answers[-1])(request)


def dripping(opening):
    """Sends `opening`, then a byte now and then until the client leaves."""

    def answer(request):
        request.wfile.write(opening)
        while not request.server.closing.wait(0.05):
            request.wfile.write(b"x")

    return answer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        page = self.server.pages.get(self.path, self.server.otherwise)
        with suppress(ConnectionError):
            (page if callable(page) else reply(page))(self)

    do_HEAD = do_POST = do_GET

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`pages` maps a path to markup, or to a function of the request."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.requests = {}, []
        self.otherwise = reply(status=404)
        self.closing = threading.Event()

    @property
    def paths(self):
        return [request.path for request in self.requests]


@contextmanager
def serving():
    with Site() as site, mock.patch.dict("os.environ", no_proxy="*"):
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()
