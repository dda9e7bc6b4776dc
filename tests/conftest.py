import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.environment import ROOT, need

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["DQL_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    """The folder of public test data."""
    chosen = os.environ.get("DQL_DATA")
    if chosen == "none":
        pytest.skip("DQL_DATA=none")
    folder = Path(chosen or ROOT.parent / "shared" / "data")
    need(folder.is_dir(), "the public test data is not at ../shared/data or DQL_DATA")
    return folder


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Writes pages into a fresh working folder: site({"a.html": "<p>"})."""
    monkeypatch.chdir(tmp_path)

    def write(pages):
        for name, content in pages.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write
