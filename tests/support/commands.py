"""Runs the dql command as a user would: in a pipe, or on a terminal."""

import os
import pty
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

BIN = str(Path(sys.executable).parent)
DQL = str(Path(BIN) / "dql")


def environment(**changes):
    kept = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "NO_COLOR")}
    return kept | {"PATH": BIN + os.pathsep + os.environ["PATH"], "TERM": "xterm"} | changes


def dql(*arguments, stdin="", **variables):
    done = subprocess.run(
        [DQL, *map(str, arguments)],
        input=stdin.encode(),
        capture_output=True,
        env=environment(**variables),
        timeout=120,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def on_terminal(command, width=100, **variables):
    """What a shell command shows, and its exit status."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, width))
    process = subprocess.Popen(
        command, shell=True, stdin=theirs, stdout=theirs, stderr=theirs, env=environment(**variables)
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    return shown.decode().replace("\r\n", "\n"), process.wait()


def children_of(pid):
    listed = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return [int(child) for child in listed.stdout.split()]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result
