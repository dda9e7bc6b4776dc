"""Linear models, with the weights that the scripts in benchmarks/ fit on public data."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

Features = Mapping[str, float]
FOLDER = Path(__file__).with_name("fitted")


@cache
def weights(model: str) -> Features:
    found: Features = json.loads((FOLDER / f"{model}.json").read_text(encoding="utf-8"))
    return found


def score(model: str, features: Features) -> float:
    """Higher is likelier. The weight named `bias` is always added."""
    known = weights(model)
    return known.get("bias", 0.0) + sum(known.get(name, 0.0) * value for name, value in features.items())


def probability(model: str, features: Features) -> float:
    return (1 + math.tanh(score(model, features) / 2)) / 2
