import pytest

from tests.support.web import serving


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serving() as site:
        yield site


@pytest.fixture
def other_web():
    with serving() as site:
        yield site


@pytest.fixture(params=["saved", "saved.warc", "saved.warc.gz"])
def target(request):
    return request.param


@pytest.fixture
def no_retries(monkeypatch):
    monkeypatch.setattr("dql.net.http._PAUSES", ())
