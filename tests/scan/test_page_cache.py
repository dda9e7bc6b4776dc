"""A session keeps parsed pages, and must still give the answers that a fresh one would."""

import os
import time
import zipfile

import pytest

import dql
from dql.scan import job, keeping

PAGES = {f"p/{n:02}.html": f"<h1>Boat {n}</h1><p class=note>Berth {n}<i>x</i>" for n in range(12)}
TITLES = "SELECT {h1} FROM p"


@pytest.fixture
def parses(monkeypatch):
    """The names of the documents that this process parses."""
    names, parse = [], job.parse
    monkeypatch.setattr(job, "parse", lambda markup, how: names.append(markup.document.name) or parse(markup, how))
    return names


def parsed_by(session, parses, *queries):
    counts = []
    for query in queries:
        parses.clear()
        session.query(query)
        counts.append(len(parses))
    return counts


def test_pages_are_kept_from_the_second_call(site, parses):
    site(PAGES)
    with dql.connect(jobs=1) as session:
        assert parsed_by(session, parses, TITLES, TITLES, "SELECT {p}::without(i) FROM p") == [12, 12, 0]
        assert session.query("SELECT {p} FROM p").rows[0][1] == "Berth 0x"
    with dql.connect(jobs=1, page_cache=0) as session:
        assert parsed_by(session, parses, TITLES, TITLES, TITLES) == [12, 12, 12]


def test_a_set_past_the_budget_keeps_a_part_until_another_needs_the_room(site, parses):
    site(PAGES | {name.replace("p/", "q/"): page for name, page in PAGES.items()})
    with dql.connect(jobs=1, page_cache=20_000) as session:
        *_, missed, again = parsed_by(session, parses, *[TITLES] * 4)
        assert 0 < missed == again < 12
        assert parsed_by(session, parses, *["SELECT {h1} FROM q"] * 5) == [12, 12, 12, 12, missed]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("wait", [0, 0.1], ids=["just written", "settled"])
def test_a_change_is_seen_though_the_size_and_time_stay(site, jobs, wait):
    folder = site(PAGES)
    time.sleep(wait)
    with dql.connect(jobs=jobs) as session:
        for _ in range(3):
            before = session.query(TITLES).rows
        page, times = folder / "p/03.html", os.stat(folder / "p/03.html")
        page.write_text(PAGES["p/03.html"].replace("Boat", "Ship"))
        os.utime(page, ns=(times.st_atime_ns, times.st_mtime_ns))
        (folder / "p/00.html").unlink()
        assert session.query(TITLES).rows == [*before[1:3], ("p/03.html", "Ship 3"), *before[4:]]


def test_each_worker_is_sent_the_pages_that_it_has(site):
    site(PAGES)
    with dql.connect(jobs=2) as session:
        keeping, homes = session._workspace.dispatcher.keeping, []
        for _ in range(5):
            session.query(TITLES)
            homes.append(dict(keeping.homes))
        assert homes[0] == {}
        assert sorted(homes[1]) == list(PAGES)
        assert all(each == homes[1] for each in homes[2:])


def test_an_archives_pages_are_known_by_their_bytes(site, parses):
    folder = site({})

    def save(word):
        with zipfile.ZipFile(folder / "all.zip", "w") as archive:
            archive.writestr("a.html", f"<h1>{word}</h1>")
            archive.writestr("b.html", "<h1>Same</h1>")

    save("Old")
    with dql.connect(jobs=1, documents="all.zip") as session:
        assert parsed_by(session, parses, *["SELECT {h1}"] * 3) == [2, 2, 0]
        save("New")
        assert [title for _, title in session.query("SELECT {h1}")] == ["New", "Same"]


def test_a_kept_page_gives_its_notes_and_follows_the_engine_and_address(site):
    site({"t/a.html": b"<table><tr><td><a href=x>\xa35</a>"})
    with dql.connect(jobs=1) as session:
        results = [session.query("SELECT COUNT {tbody} FROM t") for _ in range(3)]
        assert results[0].notes == results[2].notes != []
        assert session.query("USE t ENGINE lxml; SELECT COUNT {tbody}").rows[0][1] == 0
        assert (
            session.query("USE t BASE 'https://example.org/'; SELECT {a}::url(href)").rows[0][1]
            == "https://example.org/x"
        )


def test_a_skipped_page_is_not_kept_as_an_empty_one(site):
    site(PAGES)
    with dql.connect(jobs=1) as session:
        for _ in range(3):
            assert session.query("SELECT text FROM p WHERE #nowhere-at-all").rows == []
        assert len(session.query("SELECT text FROM p WHERE h1").rows) == 12


def test_a_containers_limit_bounds_the_budget(tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("1000000\n")
    (tmp_path / "none").write_text("max\n")
    monkeypatch.setattr(keeping, "_MEMORY_LIMITS", [tmp_path / "none", tmp_path / "limit"])
    assert keeping.allowed_memory() == 1_000_000


def test_a_bad_budget_is_refused():
    with pytest.raises(dql.Error, match="page_cache"):
        dql.connect(page_cache="2G")
