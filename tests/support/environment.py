import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def need(present, reason):
    """Skip without something from outside the repository, except in CI, which must have it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
