"""A real scheduler and two worker processes, on loopback."""

import json
import subprocess
from pathlib import Path

import pytest

import dql
from tests.support import commands
from tests.support.archives import record, response, zipped
from tests.support.environment import need

DASK = Path(commands.BIN, "dask")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
PLUGIN = """
import os, signal, dql

@dql.pseudo_element("pid")
def pid(node) -> int:
    return os.getpid()

@dql.pseudo_class("fatal-once")
def fatal_once(node, flag):
    if node.text == "77" and not os.path.exists(flag):
        open(flag, "w").close()
        os.kill(os.getpid(), signal.SIGKILL)
    return True
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    need(DASK.exists(), "Dask is not installed")
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    processes = [subprocess.Popen([DASK, "scheduler", "--port", "0", *local], cwd=folder, **QUIET)]
    try:
        commands.eventually(lambda: file.exists() and file.read_text().endswith("}"), 90)
        worker = [DASK, "worker", "--nthreads", "1", "--no-nanny", *local]
        processes += [subprocess.Popen(worker, cwd=folder, **QUIET) for _ in range(2)]
        address = json.loads(file.read_text())["address"]
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(autouse=True)
def root(site):
    crawl = b"".join(response(f"<p>w{n}".encode(), url=f"https://example.com/{n}") for n in range(5))
    archives = {
        "p/crawl.warc": crawl + record(b"", kind="revisit"),
        "p/site.zip": zipped({"z.html": b"<p>z", "a.css": b""}),
    }
    return site({f"p/{n:03}.html": f"<p>{n}" * (n % 3) for n in range(200)} | archives | {"plugin.py": PLUGIN})


@pytest.mark.parametrize(
    "statement", ["SELECT text FROM p WHERE p", "SELECT COUNT(*) FROM p WHERE p ORDER BY 1 LIMIT 90"]
)
def test_rows_and_notes_equal_a_local_runs(cluster, root, statement):
    (root / "p/gone.html").symlink_to("nowhere")
    local, remote = dql.query(statement), dql.query(statement, cluster=cluster[0])
    assert (remote.rows, remote.notes) == (local.rows, local.notes)
    assert ([error.doc for error in remote.errors], len(local.notes)) == (["p/gone.html"], 1)


def test_checks_are_diagnosed_there_too(cluster):
    def check(**options):
        with dql.connect(**options) as session:
            return session.check("ASSERT COUNT(*) = 1 FROM [p/*.zip, p/00*] WHERE p.x").text()

    assert check(cluster=cluster[0]) == check()
    assert "nearest: p" in check()


def test_the_workers_open_the_archives_themselves(cluster, monkeypatch):
    monkeypatch.setattr("dql.sources.archives.archive.Archive.documents", None)
    assert len(dql.query("SELECT text FROM p/crawl.warc WHERE p", cluster=cluster[0])) == 5


def test_plugins_run_on_both_workers_and_one_may_be_killed(cluster, root):
    address, workers = cluster

    def run(statement):
        done = commands.dql("--cluster", address, "--plugin", "plugin.py", "-f", "raw", "-q", statement)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert set(map(int, run("SELECT DISTINCT ::pid FROM p/*.html").split())) == {worker.pid for worker in workers}
    survived = run(f"SELECT doc, text FROM p WHERE p:fatal-once('{root}/killed')")
    assert survived == commands.dql("-f", "raw", "-q", "SELECT doc, text FROM p WHERE p").stdout
    commands.eventually(lambda: sorted(worker.poll() or 0 for worker in workers) == [-9, 0])


def test_no_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("dql.scan.cluster._PATIENCE", 1)
    with pytest.raises(dql.Error, match="cannot reach a Dask scheduler"):
        dql.query("SELECT tag FROM p", cluster="tcp://127.0.0.1:1")
