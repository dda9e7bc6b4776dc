"""What the shell writes to files, and what it must not."""

from pathlib import Path

import pytest

import dql
from dql.repl.history import open_history
from tests.support.web import serving


@pytest.mark.parametrize("mode", ["table", "tree"])
@pytest.mark.parametrize("query", ["SELECT {h1} FROM bad;", "SELECT COUNT(*) FROM bad WHERE h1 GROUP BY ();"])
def test_once_keeps_the_earlier_file_if_nothing_was_read(shell, mode, query):
    enter = shell({"bad/a.html.gz": b"\x1f\x8b\x08", "out": "earlier"})
    with pytest.raises(dql.Error, match="no document could be read, so out is left as it was"):
        enter(f".mode {mode}\n.once out\n{query}")
    assert Path("out").read_text() == "earlier"


@pytest.mark.parametrize("script", ["USE URL; SELECT *", "USE a.html BASE 'URL'; SELECT * FROM URL"])
def test_assert_uses_credentials_and_does_not_write_them(shell, script):
    enter = shell({"a.html": "<h1>"})
    with serving() as web:
        web.otherwise = "<h1>a"
        enter(script.replace("URL", web.url.replace("//", "//ann:s3cret@") + "/@a") + " WHERE h1;")
        shown = enter(".assert") + enter(".assert")
    written = Path("checks.dql").read_text()
    assert (f"{web.url}/@a" in written, written.count("USE"), "s3cret" in written + shown) == (True, 1, False)
    assert all(request.headers["Authorization"] for request in web.requests)


def test_history_keeps_credentials_only_until_the_shell_ends(tmp_path, monkeypatch):
    monkeypatch.setenv("DQL_HISTORY", str(tmp_path / "history"))
    (history := open_history()).append_string(typed := "USE https://ann:s3cret@host/;")
    assert history.get_strings() == [typed]
    assert list(open_history().load_history_strings()) == ["USE https://**********@host/;"]
