"""Values over time, kept small: a track notes only the moments of change, and each value is stored once."""

from collections.abc import Iterable

import msgspec

_NEVER = object()
_encode = msgspec.json.Encoder().encode


class ValuePool:
    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def number(self, value: object) -> int:
        if type(value) is tuple and value and isinstance(value[0], msgspec.Struct):
            # A pack changes one item at a time.
            value = {"pooled": self.numbers(value)}
        return self._numbers.setdefault(_encode(value), len(self._numbers))

    def numbers(self, values: Iterable[object]) -> list[int]:
        """Each is stored whole."""
        numbers = self._numbers
        return [numbers.setdefault(each, len(numbers)) for each in map(_encode, values)]

    def values(self) -> list[msgspec.Raw]:
        return [msgspec.Raw(each) for each in self._numbers]


class Tracks:
    """Named tracks. Each is a list of moments, and beside it the numbers of the pool's values."""

    def __init__(self, pool: ValuePool) -> None:
        self._pool = pool
        self._latest: dict[str, object] = {}
        self.changes: dict[str, tuple[list[int], list[int]]] = {}

    def note(self, moment: int, values: dict[str, object]) -> None:
        latest = self._latest
        for name, value in values.items():
            # A flag that goes from 1 to true has changed.
            if (was := latest.get(name, _NEVER)) is value or (type(was) is type(value) and was == value):
                continue
            latest[name] = value
            moments, numbers = self.changes.setdefault(name, ([], []))
            moments.append(moment)
            numbers.append(self._pool.number(value))
