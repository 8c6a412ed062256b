"""Which sessions a store has: their names in order of creation, their labels, and the index that finds them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

import msgspec

from delvelog.domain.base.errors import ConflictError, SessionNotFoundError
from delvelog.domain.base.values import Frozen
from delvelog.stores.backends.records import (
    PAGE_SIZE,
    DamagedFileError,
    RecordKey,
    RecordRow,
    Records,
    RecordSpan,
    Write,
)
from delvelog.stores.layout import (
    CARD,
    DELETED,
    ENTRY,
    LABEL,
    LAST_VERSION,
    NAME,
    Record,
    decode_name,
    encode_name,
    stream_id,
)

NAMES = stream_id(NAME, "")
# It has a record for each card. Sessions that release 1 started have no card until the store is upgraded.
_CARD_COUNT = stream_id(CARD, "")
_EVERY_SESSION = stream_id(LABEL, "")

# A line's time stands near its start, and the rest of it may be a whole adventure.
_OPENING_SIZE = 200
_TIME = re.compile(rb'\{"hash":"\w+",(?:"\w+":\d+,)+"at":"([ -!#-\[\]-~]*)"')


class Card(Frozen):
    """What a session is found by."""

    campaign_id: str | None = None
    labels: dict[str, str] = {}

    def indexes(self) -> list[str]:
        """The streams that list every session with one of these labels, or of this campaign."""
        terms: list[object] = [*self.labels.items(), *([] if self.campaign_id is None else [self.campaign_id])]
        return [stream_id(LABEL, msgspec.json.encode(term).decode()) for term in terms]

    def covers(self, wanted: "Card") -> bool:
        return wanted.campaign_id in (None, self.campaign_id) and wanted.labels.items() <= self.labels.items()


class FoundSession(Frozen):
    name: str
    # The last entry's, and its time. The time is None if that entry is damaged.
    seq: int
    last_at: str | None
    campaign_id: str | None
    labels: dict[str, str]


class _ListedStart(Frozen, forbid_unknown_fields=False):
    campaign_id: str | None = None


class _ListedEntry(Frozen, forbid_unknown_fields=False):
    """The little that is wanted of an entry."""

    at: str | None = None
    command: _ListedStart = _ListedStart()


class Directory:
    def __init__(self, records: Records) -> None:
        self._records = records

    def names(self) -> list[str]:
        """A name that is damaged in the list is taken from the index. Raises if it is lost in both."""
        count = self._records.count(NAMES)
        listed, indexed = dict(self._records.rows(NAMES)), dict(self._records.rows(_EVERY_SESSION))
        names, gone = [], 0
        for number in range(count):
            copies = [decode_name(each[number]) for each in (listed, indexed) if number in each]
            if len(copies) < 2 or copies[0] != copies[1]:
                copies = [name for name in copies if any(self._records.select(stream_id(ENTRY, name), 0, 1))]
            names += copies[:1]
            gone += not copies
        if gone and gone > self._records.count(stream_id(DELETED, "")):
            raise DamagedFileError(f"{self._records.label} is damaged: its list of sessions has lost a name")
        return names

    def listing(self, name: str, card: Card) -> Mapping[str, list[Record]]:
        """The numbered records of a new session."""
        return {NAMES: [Record(NAMES, 0, NAME, encode_name(name)), *_card_records(name, 0, card)]} | _counted()

    def unlisting(self, name: str) -> tuple[list[RecordSpan], list[RecordKey]]:
        """What a deletion blanks and discards. The blanked card keeps the number, for whoever pages past it."""
        number = self._number(name)
        [card] = self._cards([name])
        self._add_card(name, number, card)
        indexes = [_EVERY_SESSION, *card.indexes()]
        return [RecordSpan(NAMES, number, number), RecordSpan(_card_id(name))], [(index, number) for index in indexes]

    def find(self, wanted: Card, after: str | None, limit: int) -> list[FoundSession]:
        start = 0 if after is None else self._number(after) + 1
        found: list[FoundSession] = []
        for page in self._candidates(wanted, start, limit):
            names = [decode_name(name) for _, name in page if name]
            cards = [each for each in zip(names, self._cards(names), strict=True) if each[1].covers(wanted)]
            found += self._describe(cards)
            if len(found) >= limit:
                break
        return found[:limit]

    def card(self, name: str) -> Card:
        return self._cards([name])[0]

    def upgrade(self) -> int:
        """Gives a card to each session that has none, and returns how many those were."""
        added, listed = 0, self._records.rows(NAMES)
        while not self._is_indexed() and (page := list(islice(listed, PAGE_SIZE))):
            names = {number: decode_name(name) for number, name in page}
            cards = self._records.latest([(_card_id(name), LAST_VERSION) for name in names.values()], 0)
            for (number, name), card in zip(names.items(), cards, strict=True):
                if card is None:
                    added += self._add_card(name, number, self._card_from_log(name))
        return added

    def _add_card(self, name: str, number: int, card: Card) -> bool:
        with suppress(ConflictError):  # it has one
            self._records.write(Write(_card_records(name, number, card), numbered=_counted()))
            return True
        return False

    def _is_indexed(self) -> bool:
        cards, names = self._records.latest([(_CARD_COUNT, LAST_VERSION), (NAMES, LAST_VERSION)], 0)
        return names is None or (cards is not None and cards[0] == names[0])

    def _candidates(self, wanted: Card, start: int, size: int) -> Iterator[list[RecordRow]]:
        """Pages of numbers and names, from the index that holds the fewest."""
        indexes = wanted.indexes() or [_EVERY_SESSION]
        if not self._is_indexed():  # a session with no card has no labels, but it may be of the campaign
            indexes = Card(labels=wanted.labels).indexes() or [NAMES]
        pages = {index: self._records.scan(index, start, size) for index in indexes}
        index = min(pages, key=lambda each: (len(pages[each]), [-number for number, _ in pages[each][-1:]]))
        page = pages[index]
        while len(page) == size:
            yield page
            size = min(2 * size, PAGE_SIZE)
            page = self._records.scan(index, page[-1][0] + 1, size)
        yield page

    def _number(self, name: str) -> int:
        if card := self._records.last(_card_id(name)):
            return card[0]
        if self._records.count(stream_id(ENTRY, name)):
            for number, listed in self._records.rows(NAMES):
                if listed == encode_name(name):
                    return number
        raise SessionNotFoundError(f"{self._records.label} has no session named {name!r}")

    def _cards(self, names: list[str]) -> list[Card]:
        rows = self._records.latest([(_card_id(name), LAST_VERSION) for name in names])
        return [self._card(name, row[1] if row else b"") for name, row in zip(names, rows, strict=True)]

    def _card(self, name: str, data: bytes) -> Card:
        """A session whose card is missing or damaged has no labels, and hides no other."""
        try:
            return msgspec.json.decode(data, type=Card)
        except (ValueError, msgspec.MsgspecError):
            return self._card_from_log(name)

    def _card_from_log(self, name: str) -> Card:
        return Card(self._line(name, 0).command.campaign_id)

    def _describe(self, cards: list[tuple[str, Card]]) -> Iterator[FoundSession]:
        ends = self._records.latest([(stream_id(ENTRY, name), LAST_VERSION) for name, _ in cards], _OPENING_SIZE)
        for (name, card), end in zip(cards, ends, strict=True):
            if end and end[1]:  # or it has just been deleted
                seq, time = end[0], _TIME.match(end[1])
                at = time[1].decode() if time else self._line(name, seq).at
                yield FoundSession(name, seq, at, card.campaign_id, card.labels)

    def _line(self, name: str, seq: int) -> _ListedEntry:
        """One damaged session must not hide the others."""
        for line in self._records.select(stream_id(ENTRY, name), seq, 1):
            with suppress(ValueError, msgspec.MsgspecError, RecursionError):
                return msgspec.json.decode(line, type=_ListedEntry)
        return _ListedEntry()


def _card_id(name: str) -> str:
    return stream_id(CARD, stream_id(ENTRY, name))


def _card_records(name: str, number: int, card: Card) -> list[Record]:
    listed = [Record(index, number, LABEL, encode_name(name)) for index in (_EVERY_SESSION, *card.indexes())]
    return [Record(_card_id(name), number, CARD, msgspec.json.encode(card)), *listed]


def _counted() -> dict[str, list[Record]]:
    return {_CARD_COUNT: [Record(_CARD_COUNT, 0, CARD, b"+")]}
