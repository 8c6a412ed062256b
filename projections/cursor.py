"""The one way through a log. A cursor folds the real state, and shows each reader the events that it handles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.domain.state import FOLDS, TOWN, State, fold
from delvelog.domain.state.registry import Fold
from delvelog.projections.glossary import Glossary
from delvelog.projections.names import NAMING_EVENTS, Names, Naming, namings

N = TypeVar("N")
R = TypeVar("R")


class Place(Frozen):
    """With no area it is a corridor, and with neither a dungeon nor a town it is the wilderness."""

    adventure_id: str
    adventure: str
    dungeon_id: str | None = None
    dungeon: str | None = None
    level: int | None = None
    area_id: str | None = None
    area: str | None = None
    town: str | None = None
    # Above ground on a setting's map. Players have the address at which the party believes that it is.
    hex: str | None = None
    terrain: str | None = None


class Reader:
    """It declares the events that it `handles`, and is shown each one before it is folded, or after, or both."""

    handles: tuple[type[ev.Event], ...] = ()

    def begin(self, cursor: "Cursor") -> None:
        """In a `walk`, before each entry, whether it is in force or not."""

    def before(self, cursor: "Cursor", event: Any) -> None: ...

    def after(self, cursor: "Cursor", event: Any) -> None: ...


class Projection(Reader, Generic[N, R]):
    """A reader that adds to its `notes`, and makes its result from those of the entries in force at any moment.

    A note is a struct that begins with its entry's `seq`. It depends only on the event and on what the cursor gives,
    so that noting can begin at any entry, and an undo needs no work.
    """

    note_type: ClassVar[Any]

    def __init__(self) -> None:
        self.notes: list[N] = []

    def result(self, notes: Sequence[N], state: State, for_players: bool) -> R:
        raise NotImplementedError


class Cursor:
    """Its players' form shows readers only public events, and gives only the names that players know."""

    entry: Entry
    # In a `walk`: the entries in force at its end, and whether this is one.
    spans: Sequence[range]
    in_force = True

    def __init__(
        self,
        state: State,
        readers: Sequence[Reader] = (),
        names: Names | None = None,
        *,
        batch: Iterable[Entry] = (),
        for_players: bool = False,
    ) -> None:
        """`batch` has the entries so far, if the state lies within one."""
        self.state, self.batch, self.for_players = state, list(batch), for_players
        self._glossary = Glossary(names or Names(), state, for_players=for_players)
        self._fold_of = _Steps(self, readers).__getitem__ if readers else FOLDS.get
        self._placed_at: object = None
        self._beginnings = _methods(readers, "begin")
        self._found_at: tuple[Entry | None, int] = None, 0

    def read(self, entries: Iterable[Entry]) -> None:
        fold(self.state, self._following(entries), self._fold_of)

    def walk(self, entries: Iterable[Entry], spans: Sequence[range]) -> Iterator["Cursor"]:
        """Stop after each entry, and fold only those in force. The spans come latest first."""
        ahead, self.spans = list(spans), spans
        for entry in self._following(entries):
            while entry.seq >= ahead[-1].stop:
                ahead.pop()
            self.in_force = entry.seq >= ahead[-1].start or entry.command.never_undone
            for begin in self._beginnings:
                begin(self)
            if self.in_force:
                fold(self.state, (entry,), self._fold_of)
            yield self

    def _following(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            self.entry = entry
            if entry.cause is None:
                self.batch = [entry]
            else:
                self.batch.append(entry)
            yield entry

    @property
    def sent(self) -> Entry:
        """The first entry of the batch, whose command someone sent. Players know the whole batch by its `seq`."""
        return self.batch[0]

    @property
    def glossary(self) -> Glossary:
        self._glossary.seq = self.entry.seq
        return self._glossary

    @property
    def place(self) -> Place:
        state = self.state
        trek = state.journey and (state.journey.hex, state.journey.believed, state.journey.town_id, state.outdoors)
        if self._placed_at != (key := (state.sources, state.level, state.cell, trek)):
            self._placed_at, self._place = key, self._find_place()
        return self._place

    @property
    def place_above_ground(self) -> Place:
        state = self.state
        adventure = state.adventure_id, state.world.adventure.name
        if not (country := state.world.country) or not (journey := state.journey):
            return Place(*adventure, town=state.world.home_town.name)
        at = journey.believed if self.for_players else journey.hex
        town = state.town.name if state.in_town else None
        return Place(*adventure, town=town, hex=at, terrain=country.terrain(journey.hex))

    def _find_place(self) -> Place:
        state, glossary = self.state, self.glossary
        if state.level == TOWN:
            return self.place_above_ground
        adventure = state.adventure_id, state.world.adventure.name
        (dungeon_id, number), area = state.level, state.floor.areas.get(state.cell)
        room = (area.id, glossary.area(dungeon_id, number, area.id)) if area else (None, None)
        return Place(*adventure, dungeon_id, glossary.dungeon(dungeon_id), number, *room)

    def item(self, item_id: str) -> str:
        """The referee has a magic item's true name, whether it is identified or not."""
        enchantment = None if self.for_players else self.state.enchantments.get(item_id)
        return self.glossary.kind(enchantment.template_id) if enchantment else self.glossary.item(item_id)

    def index(self, event: ev.Event) -> int:
        """Where the event at hand stands among its entry's."""
        entry, index = self._found_at if self._found_at[0] is self.entry else (self.entry, 0)
        while self.entry.events[index] is not event:
            index += 1
        self._found_at = entry, index
        return index


class _Steps(dict[type[ev.Event], Fold | None]):
    """For each kind of event, its fold between the readers that handle it. Any other costs only its fold."""

    def __init__(self, cursor: Cursor, readers: Sequence[Reader]) -> None:
        self._cursor, self._readers = cursor, readers

    def __missing__(self, kind: type[ev.Event]) -> Fold | None:
        cursor, apply = self._cursor, FOLDS.get(kind)
        is_shown = not cursor.for_players or issubclass(kind, ev.PublicEvent)
        readers = [each for each in self._readers if is_shown and issubclass(kind, each.handles)]
        before, after = _methods(readers, "before"), _methods(readers, "after")

        def step(state: State, event: ev.Event) -> None:
            for show in before:
                show(cursor, event)
            if apply:
                apply(state, event)
            for show in after:
                show(cursor, event)

        self[kind] = step if readers else apply
        return self[kind]


def _methods(readers: Sequence[Reader], name: str) -> list[Callable[..., None]]:
    return [getattr(each, name) for each in readers if getattr(type(each), name) is not getattr(Reader, name)]


class NamesProjection(Projection[Naming, None]):
    """Its notes are for `Names` to learn, whether they are in force or not."""

    handles = (*NAMING_EVENTS, ev.SessionStartedEvent, ev.AdventureEvent, ev.HomebrewEvent, ev.UndoneEvent)
    note_type = Naming
    _edition: object = None

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        state, seq = cursor.state, cursor.entry.seq
        self.notes += namings(event, seq, state)
        if (edition := (state.sources, state.guests)) != self._edition:
            self._edition = edition
            self.notes.append(Naming(seq, "edition", state.adventure_id))


def credit(entry: Entry) -> str | None:
    """The trigger or quest that issued its command. Anyone can write a `source`, so only a follow-up's counts."""
    return None if entry.cause is None else entry.command.source
