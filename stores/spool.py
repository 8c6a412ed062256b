"""A list that moves to a temporary file once it is large."""

import marshal
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Generic, TypeVar

from delvelog.domain.base.errors import StoreError

T = TypeVar("T")


class Spool(Generic[T]):
    """Holds built-in values, and can be read more than once."""

    def __init__(self) -> None:
        from tempfile import SpooledTemporaryFile  # slow to import

        self._file = SpooledTemporaryFile(max_size=8 << 20)  # noqa: SIM115
        self._sizes: list[int] = []

    def extend(self, items: Iterable[T]) -> None:
        for item in items:
            try:
                self._sizes.append(self._file.write(marshal.dumps(item)))  # type: ignore[arg-type]
                self._file.flush()
            except OSError as error:
                raise StoreError(f"the log could not be set aside in the temporary folder: {error.strerror}") from None

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (marshal.loads(self._file.read(size)) for size in self._sizes)

    def close(self) -> None:
        with suppress(OSError):  # a full disk was reported when it was met
            self._file.close()
