"""When each session last lost text to an erasure or a deletion, as far as this process knows.

A reader holds a page of entries while its consumer works through them. It asks here before it gives one out.
"""

from functools import lru_cache
from time import perf_counter
from typing import NamedTuple

from delvelog.stores.layout import ENTRY, stream_id

_MOST_REMEMBERED = 10_000  # sessions

# By stream. None stands for all that have been forgotten.
_times: dict[str | None, float] = {}


def note_blanking(stream: str | None) -> None:
    """Call it after the commit."""
    global _times
    if len(_times) > _MOST_REMEMBERED:
        _times = {None: perf_counter()}
    _times[stream] = perf_counter()


class PageTime(NamedTuple):
    """When a page was read, by `perf_counter`."""

    began: float
    ended: float

    def is_stale(self, session: str, is_personal: bool, lifetime: float) -> bool:
        """Personal values last only `lifetime` seconds, since another process may erase them unseen."""
        if is_personal and perf_counter() > self.ended + lifetime:
            return True
        return bool(_times) and max(_times.get(_stream_of(session), 0), _times.get(None, 0)) > self.began


@lru_cache(1024)
def _stream_of(session: str) -> str:
    return stream_id(ENTRY, session)
