"""Every value, pseudo-class, source, format and command, beside a plain count and beside a user's own script.

python -m benchmarks.features [PATTERN…] [--size small|large] [--way cli|python] [--cpu] [--rounds N] [--list]
"""

from __future__ import annotations

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.feature_cases import PLAIN_COUNT, URLS, Case, all_cases
from benchmarks.feature_inputs import folder_with, served
from benchmarks.measure import DQL, prepare, run

COPIES = {"small": 1, "large": 4}  # Of the news pages.
WAYS = ("cli", "python")
PEER = str(Path(__file__).with_name("peers") / "each_node.py")
# The workbench runs until it is stopped, so it is timed up to the moment at which it gives its address.
_UNTIL_READY = """import subprocess, sys
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE) as server:
    address = server.stdout.readline()
    server.terminate()
sys.exit(0 if address else 2)"""


class Timing(NamedTuple):
    name: str
    way: str
    seconds: float
    of_count: float
    of_peer: float | None
    library: str
    is_checked: bool

    @property
    def gap(self) -> float:
        """Against the user's script, or where there is none, against a count."""
        return self.of_peer or self.of_count

    def __str__(self) -> str:
        peer = f"{self.of_peer:6.2f}x {self.library}{', same answers' * self.is_checked}" if self.of_peer else ""
        return f"  {self.name:32} {self.way:7}{self.seconds:7.2f} s {self.of_count:6.2f}x a count {peer}"


class Bench:
    """Times whole processes on one size of input."""

    def __init__(self, copies: int, urls: list[str], options: argparse.Namespace) -> None:
        self._copies, self._urls, self._options = copies, urls, options
        self._jobs = 1 if options.cpu else None
        folder = folder_with("pages", copies)
        self._first_page = str(min((folder / "pages").glob("*/*")).relative_to(folder))
        commands = self._commands(PLAIN_COUNT)
        self._counts = {way: self._time(commands[way], PLAIN_COUNT, 5)[0] for way in options.way or WAYS}

    def timings(self, name: str, case: Case) -> list[Timing]:
        timed = {way: self._time(command, case, self._options.rounds) for way, command in self._commands(case).items()}
        peer, answers = timed.pop("peer", (None, ""))
        is_checked = bool(case.peer and case.peer.is_same and "cli" in timed)
        if is_checked and _answers(timed["cli"][1]) != _answers(answers):
            sys.exit(f"{name}: DQL and the script give different answers")
        library = case.peer.library.replace("none", "a script") if case.peer else ""
        return [
            Timing(name, way, seconds, seconds / self._counts[way], peer and seconds / peer, library, is_checked)
            for way, (seconds, _) in timed.items()
        ]

    def _commands(self, case: Case) -> dict[str, list[str]]:
        commands, ways = {}, self._options.way or WAYS
        if case.arguments and "cli" in ways:
            jobs = ["--jobs", "1"] if self._jobs and case.takes_jobs else []
            arguments = [
                word for each in case.arguments for word in (self._urls if each == URLS else [self._filled(each)])
            ]
            starter = [sys.executable, "-c", _UNTIL_READY] if arguments[0] == "ui" else []
            commands["cli"] = [*starter, DQL, *arguments, *jobs]
        if case.python and "python" in ways:
            script = f"import dql\njobs = {self._jobs}\nwith dql.connect(jobs=jobs) as session:\n    {case.python}"
            commands["python"] = [sys.executable, "-c", self._filled(script)]
        if commands and (peer := case.peer):
            source = self._filled(peer.source)
            arguments = [source, peer.library, peer.selector, peer.expression, peer.format, *peer.modules.split()]
            commands["peer"] = [sys.executable, PEER, str(self._jobs), *arguments]
        return commands

    def _filled(self, text: str) -> str:
        text = text.replace(f"FROM {URLS}", f"FROM [{', '.join(self._urls)}]").replace(URLS, " ".join(self._urls))
        return text.replace("FIRST_PAGE", self._first_page)

    def _time(self, command: list[str], case: Case, rounds: int) -> tuple[float, str]:
        folder, times = folder_with(case.form, self._copies), []
        os.environ["DQL_CACHE_DIR"] = str(folder / "kept")
        for _ in range(rounds):
            # What one run wrote, fetched or indexed must not spare the next any work. The parser's tables may stay.
            for written in (folder / "out", *filter(Path.is_dir, (folder / "kept").glob("*"))):
                shutil.rmtree(written, ignore_errors=True)
            (folder / "out").mkdir()
            before = _processor_time()
            done = run(command, folder, case.statuses if command[0] == DQL else (0,))
            times.append(_processor_time() - before if self._options.cpu else done.seconds)
        return statistics.median(times), done.output


def _processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _answers(output: str) -> list[str]:
    """In any order, as sources list their pages differently."""
    return sorted(repr(json.loads(line)["v"]) for line in output.split("\n") if line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="regular expressions for the cases' names; by default, all")
    parser.add_argument("--size", choices=COPIES, action="append", help="by default, both")
    parser.add_argument("--copies", type=int, default=COPIES["large"], help="of the news pages, in the large input")
    parser.add_argument("--way", choices=WAYS, action="append", help="by default, both")
    parser.add_argument(
        "--cpu", action="store_true", help="processor time, with one process a side: for a busy machine"
    )
    parser.add_argument("--rounds", type=int, default=1, help="take the median of this many")
    parser.add_argument("--list", action="store_true", help="only name the cases")
    options = parser.parse_args()
    cases = {name: case for name, case in all_cases().items() if re.search("|".join(options.patterns), name)}
    if options.list or not cases:
        print("\n".join(cases) or "no case has such a name")
        sys.exit(0 if cases else 2)
    print(prepare())
    for size in options.size or COPIES:
        copies, timings = options.copies if size == "large" else COPIES[size], []
        with served(folder_with("pages", copies)) as urls:
            bench = Bench(copies, urls, options)
            for name, case in cases.items():
                print(f"{size}: {name}", file=sys.stderr, flush=True)
                timings += bench.timings(name, case)
        print(f"\n{size}: {len(urls):,} pages, by {'processor time' if options.cpu else 'the clock'}, worst first")
        for has_peer, title in (True, "Beside a script"), (False, "With no script to compare"):
            if group := [each for each in timings if bool(each.of_peer) == has_peer]:
                print(title, *sorted(group, key=lambda each: -each.gap), sep="\n", flush=True)


if __name__ == "__main__":
    main()
