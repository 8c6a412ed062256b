"""Every session's entries, in the order of their positions, with none missed.

On PostgreSQL a write takes its positions before it commits, so a gap may be a write that is yet to appear. A reader
passes a gap only once every write that was under way has ended.
"""

from collections.abc import Container, Iterator
from typing import NamedTuple

from delvelog.stores.backends.records import PAGE_SIZE, Place, Records
from delvelog.stores.layout import ENTRY, HASH, SESSION, TOMBSTONE, Record, decode_name, stream_id

_MOST_REMEMBERED = 10_000  # sessions


class FeedLine(NamedTuple):
    position: int
    session: str
    seq: int
    line: bytes
    # The hash that the entry before it holds.
    previous: bytes


class FeedPage(NamedTuple):
    """All that lies at `after < position <= through`."""

    after: int
    through: int
    lines: list[FeedLine]
    # The streams of the sessions that were deleted.
    ended: list[str]


class _Known(NamedTuple):
    session: str
    seq: int
    head: bytes


class FeedReader:
    """It remembers each session's name and last hash, so that reading on costs no look-up."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._known: dict[str, _Known] = {}

    def present(self) -> int | None:
        """A position at or below which nothing more will appear. None while a long write is under way."""
        position = self._records.last_position()
        return position if self._records.wait_for_writers() else None

    def last_position(self) -> int:
        return self._records.last_position()

    def pages(self, after: int, stop: int, streams: Container[str | None] | None = None) -> Iterator[FeedPage]:
        """Up to `stop`, a position that is committed, or to a write that is too long to wait for."""
        for page in self._gapless(after, stop):
            wanted = [each for each in page if streams is None or each[1].stream in streams]
            entries = [each for each in wanted if each[1].topic.startswith(ENTRY)]
            ended = [record.stream for _, record in wanted if record.topic.startswith(TOMBSTONE)]
            yield FeedPage(after, page[-1][0], self._lines(entries), ended)
            after = page[-1][0]

    def _gapless(self, after: int, stop: int) -> Iterator[list[tuple[int, Record]]]:
        settled = self._records.commits_in_order
        while after < stop and (page := self._records.between(after, stop, PAGE_SIZE)):
            if not settled:
                page = [each for position, each in enumerate(page, after + 1) if each[0] == position]
            if page:
                yield page
                after = page[-1][0]
            elif not (settled := self._records.wait_for_writers()):
                return

    def _lines(self, entries: list[tuple[int, Record]]) -> list[FeedLine]:
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        self._look_up({record.stream: record.version for _, record in reversed(entries)})
        lines = []
        for position, (stream, seq, _, line) in entries:
            if known := self._known.get(stream):
                lines.append(FeedLine(position, known.session, seq, line, known.head))
                self._known[stream] = _Known(known.session, seq, line[HASH])
        return lines

    def _look_up(self, firsts: dict[str, int]) -> None:
        """Learns what comes before the first entry of each stream. A deleted session is left unknown."""
        befores: list[Place] = []
        for stream, seq in firsts.items():
            if stream not in self._known or self._known[stream].seq != seq - 1:
                self._known.pop(stream, None)
                befores.append((stream, seq - 1))
        if not befores:
            return
        # Lines first: if one is blank because its session was just deleted, then so is the claim.
        lines = self._records.latest(befores, HASH.stop)
        claims = self._records.latest([(stream_id(SESSION, stream), 0) for stream, _ in befores])
        for (stream, seq), line, claim in zip(befores, lines, claims, strict=True):
            if claim and claim[1]:
                self._known[stream] = _Known(decode_name(claim[1]), seq, line[1][HASH] if line else b"")
