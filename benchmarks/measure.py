"""Times whole processes, taking turns so that a noisy moment hits every side alike."""

from __future__ import annotations

import compileall
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import dql
from benchmarks.corpora import built

DQL = str(Path(sys.executable).with_name("dql"))


class Run(NamedTuple):
    seconds: float
    megabytes: float  # Peak memory of the largest process.
    output: str


def run(command: Sequence[str], folder: Path | None = None, statuses: Sequence[int] = (0,)) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode not in statuses:
            sys.exit(f"{' '.join(command)} ended with status {process.returncode}:\n{messages.read()}")
        return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), output.read())


def side_by_side(
    commands: Mapping[str, Sequence[str]], rounds: int, folder: Path | None = None, statuses: Sequence[int] = (0,)
) -> dict[str, Run]:
    """Each command's median time, after a round that warms the caches."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            runs[name].append(run(command, folder, statuses))
    return {
        name: Run(statistics.median(r.seconds for r in timed), max(r.megabytes for r in timed), timed[-1].output)
        for name, (_, *timed) in runs.items()
    }


def prepare() -> str:
    """Compile DQL as installing it would, which a checkout may have skipped. Returns the machine."""
    compileall.compile_dir(Path(dql.__file__).parent, quiet=1)
    return f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def calibration(outcomes: Sequence[tuple[float, bool]], bands: Sequence[float] = (0, 0.5, 0.7, 0.9)) -> str:
    """How often what was given with each confidence was right."""
    lines = []
    for low, high in pairwise((*bands, 1.01)):
        if band := [each for each in outcomes if low <= each[0] < high]:
            claimed, right = statistics.fmean(each[0] for each in band), sum(each[1] for each in band)
            lines.append(f"  confidence from {low:.0%}, {claimed:.0%} on average: right {share(right, len(band))}")
    return "\n".join(lines)


def peer_python(*requirements: str) -> Path:
    """The Python of a virtual environment that has just this peer."""

    def build(folder: Path) -> None:
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", *requirements], check=True)

    return built(f"venv-{requirements[0]}", build) / "bin/python"
