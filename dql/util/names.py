"""Names for assertions where each must have its own, as tests in JUnit and pytest must."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count


def distinct(names: Sequence[str]) -> list[str]:
    """The first of each name keeps it. Later ones get " [2]" and so on, less any that is a name already."""
    written = set(names)
    numbers = {name: count(1) for name in written}

    def free(name: str) -> str:
        if (number := next(numbers[name])) == 1:
            return name
        while f"{name} [{number}]" in written:
            number = next(numbers[name])
        return f"{name} [{number}]"

    return list(map(free, names))
