import os
import random
import signal
import subprocess

import pytest

import dql
from dql.index.statistics import Outline
from tests.support import commands

COUNT = "SELECT COUNT(*) FROM site WHERE #main b"


@pytest.fixture(autouse=True)
def root(site, tmp_path, monkeypatch):
    monkeypatch.setenv("DQL_CACHE_DIR", str(tmp_path / ".cache"))
    return site({f"site/{n}.html": "<p id=main>" + "<b></b>" * n for n in range(4)})


@pytest.fixture
def session():
    with dql.connect() as session:
        session.index("site")
        yield session


def packs(root):
    return sorted(root.glob(".cache/index/*/*.pack"))


def counts(session, statement=COUNT):
    return [count for _, count in session.query(statement)]


def parsed(session, statement=COUNT):
    return next(int(line.split()[1]) for (line,) in session.query(f"EXPLAIN {statement}") if line.startswith("parse"))


def test_changed_added_and_removed_files_are_noticed_and_only_they_are_parsed(root, session):
    assert (counts(session), parsed(session)) == ([0, 1, 2, 3], 0)
    page = root / "site/1.html"
    before = page.stat()
    page.write_text("<p id=main><i></i>")
    os.utime(page, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert page.stat().st_size == before.st_size
    (root / "site/2.html").unlink()
    (root / "site/9.html").write_text("<p id=main><b></b>")
    assert (counts(session), parsed(session)) == ([0, 0, 3, 1], 2)
    assert session.index("site")[:3] == (4, 2, 0)
    assert (counts(session), parsed(session)) == ([0, 0, 3, 1], 0)


def test_it_serves_subsets_supersets_and_other_spellings(root, session):
    (root / "other.html").write_text("")
    assert parsed(session, f"SELECT COUNT(*) FROM ['{root}/site/3.html', site/../site/1*] WHERE b") == 0
    assert parsed(session, "SELECT COUNT(*) FROM . WHERE b") == 1


def test_it_narrows_what_it_cannot_answer(session):
    assert parsed(session, "SELECT text FROM site WHERE b:nth-child(2)") == 3
    assert parsed(session, "ASSERT COUNT(*) < 9 FROM site WITHOUT {i} WHERE b") == 0


@pytest.mark.parametrize(
    "options", [{"engine": "lxml"}, {"encoding": "utf-16le"}, {"max_document_size": 20}, {"use_index": False}]
)
def test_it_is_not_used_for_other_ways_of_reading(session, options):
    with dql.connect(**options) as other:
        assert parsed(other) == 4


def test_an_unreadable_document_is_reported_every_time(root, session):
    (root / "site/gone.html").symlink_to("nowhere")
    assert [error.doc for error in session.index("site").errors] == ["site/gone.html"]
    assert [error.doc for error in session.query(COUNT).errors] == ["site/gone.html"]


def test_old_packs_are_cleared_away(root, session, site):
    for text in ("<b>", "<i>", "<u>"):
        site({f"site/{n}.html": text for n in range(4)})
        session.index("site")
    assert len(packs(root)) == 1
    assert session.drop_index("site") > 0
    assert (packs(root), parsed(session)) == ([], 4)


def test_damage_never_gives_a_wrong_answer(root, session):
    [file] = packs(root)
    whole, chance = file.read_bytes(), random.Random(1)
    flips = [bytearray(whole) for _ in range(12)]
    for damaged in flips:
        for _ in range(3):
            damaged[chance.randrange(len(whole))] ^= 0xFF
    for damaged in [b"", b"junk" * 5000, whole[: len(whole) // 2], *flips]:
        file.write_bytes(damaged)
        with dql.connect() as fresh:
            assert counts(fresh) == [0, 1, 2, 3]
    file.write_bytes(b"junk")
    with dql.connect() as fresh:
        assert fresh.index("site").parsed == 4


def test_a_cache_folder_that_cannot_be_written_stops_only_the_index(root):
    (root / ".cache").write_text("a file is in the way")
    assert commands.dql("-f", "raw", "-q", COUNT).stdout.split() == ["0", "1", "2", "3"]
    done = commands.dql("index", "site")
    assert (done.returncode, "cannot write the index" in done.stderr) == (2, True)


def test_a_full_disk_leaves_nothing_behind(root):
    limited = ["bash", "-c", f"trap '' XFSZ; ulimit -f 64; {commands.DQL} index site"]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert (done.returncode, "cannot write the index" in done.stderr) == (2, True), done.stderr
    assert [file.name for file in root.glob(".cache/index/*/*")] == ["folders"]


def test_many_processes_at_once_and_a_kill(root, site):
    site({f"site/more/{n}.html": "<p id=main>" + "<b>x</b>" * 300 for n in range(300)})
    runs = [["index", "site"], ["index", "site"], ["-f", "raw", "-q", COUNT], ["index", "site", "--drop"]] * 2
    started = [
        subprocess.Popen([commands.DQL, *each], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        for each in runs
    ]
    commands.eventually(lambda: list(root.glob(".cache/index/*")))
    started[0].send_signal(signal.SIGKILL)
    outputs = [process.communicate(timeout=120) for process in started]
    assert [process.returncode for process in started[1:]] == [0] * 7, outputs
    expected = ["0", "1", "2", "3"] + ["300"] * 300
    assert (
        outputs[2][0].split()
        == outputs[6][0].split()
        == commands.dql("-f", "raw", "-q", COUNT).stdout.split()
        == expected
    )


def test_a_survey_gives_names_and_the_merged_structure(site):
    site({"site/3.html": "<p id=main class='b a'><i title=x>", "site/feed.xml": "<rss><item/><item/></rss>"})
    with dql.connect(documents="site") as session:
        survey = session.survey()
        survey.load()
        assert (survey.documents, parsed(session)) == (5, 1)
    assert (survey.names["id"], survey.names["class"], survey.names["tag"]["b"]) == (
        {"main": 0.8},
        {"a": 0.2, "b": 0.2},
        0.4,
    )
    expected = [
        Outline("p#main", 0.6, 1, [Outline("b", 0.4, 1.5)]),
        Outline("p#main.a.b", 0.2, 1, [Outline("i", 0.2, 1)]),
    ]
    assert survey.outline("body > p") == survey.outline("#main") == survey.outline()[0].children[1].children == expected
    survey.close()
    with pytest.raises(dql.Error, match="cancelled"):
        survey.load()
