from contextlib import closing

import pytest

import dql
from dql.workbench.bench import Bench


def test_there_is_no_download_if_nothing_was_read(site):
    site({"bad/a.html.gz": b"\x1f\x8b\x08"})
    with closing(Bench(["bad"], {})) as bench, pytest.raises(dql.Error, match="no document could be read"):
        bench.download("SELECT {h1}", "csv")
