"""Values over time, kept small: a track notes only the moments of change, and each value is stored once."""

import msgspec


class Pool:
    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def number(self, value: object) -> int:
        if isinstance(value, tuple) and value and isinstance(value[0], msgspec.Struct):
            # A pack changes one item at a time.
            value = {"pooled": [self.number(each) for each in value]}
        return self._numbers.setdefault(msgspec.json.encode(value), len(self._numbers))

    def values(self) -> list[msgspec.Raw]:
        return [msgspec.Raw(each) for each in self._numbers]


class Tracks:
    """Named tracks. Each is a list of moments, and beside it the numbers of the pool's values."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._latest: dict[str, object] = {}
        self.changes: dict[str, tuple[list[int], list[int]]] = {}

    def note(self, moment: int, values: dict[str, object]) -> None:
        for name, value in values.items():
            if name in self._latest and _same(self._latest[name], value):
                continue
            self._latest[name] = value
            moments, numbers = self.changes.setdefault(name, ([], []))
            moments.append(moment)
            numbers.append(self._pool.number(value))


def _same(one: object, other: object) -> bool:
    # A flag that goes from 1 to true has changed.
    return one is other or (type(one) is type(other) and one == other)
