"""Which adventure was in play at each entry of a log, for a reader that keeps no state and sees undone entries too."""

from bisect import bisect_right
from operator import attrgetter

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.adventure.editions import default_id, edition
from delvelog.domain.adventure.world import World
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AmendAdventure, BeginAdventure
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.homebrew import NO_HOMEBREW, Homebrew, by_id, homebrew_of, rows_in
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.state.references import renamed, renaming

_TELLING = (ev.AdventureEvent, ev.HomebrewEvent, ev.UndoneEvent)


class Setting(Frozen):
    """From entry `seq` on."""

    seq: int
    adventure_id: str
    world: World
    # By adventure.
    guests: dict[str, Homebrew]

    @property
    def catalog(self) -> Catalog:
        return self.world.catalog_with(self.guests.get(self.adventure_id, NO_HOMEBREW))


class Documents:
    def __init__(self) -> None:
        self._settings: list[Setting] = []

    def at(self, seq: int | None = None) -> Setting | None:
        """After an entry, or after the last that was read."""
        count = len(self._settings) if seq is None else bisect_right(self._settings, seq, key=attrgetter("seq"))
        return self._settings[count - 1] if count else None

    def read(self, entry: Entry) -> None:
        if isinstance(entry.command, StartSession):
            adventure = entry.command.adventure
            self._settings = [Setting(0, default_id(adventure.name), World(adventure), {})]
        for event in entry.events if self._settings else ():
            if isinstance(event, _TELLING):
                self._settings.append(replace(self._after(entry, event), seq=entry.seq))

    def _after(self, entry: Entry, event: ev.Event) -> Setting:
        now = self._settings[-1]
        world, guests = now.world, now.guests.get(now.adventure_id, NO_HOMEBREW)
        match entry.command, event:
            case _, ev.UndoneEvent(to_seq):
                return self.at(to_seq) or now
            case AmendAdventure(changes=changes), ev.AdventureEvent():
                world = world.holding(edition(world.adventure, changes))
                # The adventure's own rows come before any guests that have left since they were noted here.
                own = by_id(rows_in(world.adventure))
                if not any(isinstance(each, ev.HomebrewDisplacedEvent) for each in entry.events):
                    guests = homebrew_of(row for key, row in by_id(rows_in(guests)).items() if key not in own)
            case command, ev.AdventureEvent(adventure_id):
                adventure = (
                    edition(command.adventure) if isinstance(command, BeginAdventure) else world.shelved[adventure_id]
                )
                world = world.shelving(now.adventure_id, world.adventure).holding(adventure)
                return replace(now, adventure_id=adventure_id, world=world)
            case _, ev.HomebrewBroughtEvent(homebrew) | ev.HomebrewCarriedEvent(homebrew):
                guests = homebrew_of(rows_in(guests, homebrew))
            case _, ev.HomebrewDisplacedEvent(renames):
                guests = renamed(guests, renaming(renames))
        return replace(now, world=world, guests=now.guests | {now.adventure_id: guests})
