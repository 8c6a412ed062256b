"""The page's data, gathered a moment at a time. It can hold no more than the records and views that it is given.

Whatever grows with the game is taken from events, because copying it from every view would take quadratic time.
"""

from typing import Any

from msgspec.structs import asdict, replace

from delvelog.domain import events as ev
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.content.goods import Goods
from delvelog.domain.entry import Entry
from delvelog.domain.state.scopes import CAMPAIGN_FLAG
from delvelog.projections.glossary import Glossary
from delvelog.projections.seats.filter import Told
from delvelog.projections.views.game import AdventureView, Glance
from delvelog.projections.views.journeys import HexView
from delvelog.projections.views.maps import LevelMap
from delvelog.projections.views.sheets import ItemView, MemberView, name_of_one
from delvelog.report.chronicle import Chronicle
from delvelog.report.tracks import Tracks, ValuePool


class _LevelTracks:
    def __init__(self, pool: ValuePool, adventure_id: str) -> None:
        self._adventure_id = adventure_id
        self._map = LevelMap("", 0, (), ())
        self._walked: list[int] = []
        self._doors = Tracks(pool)

    def note(self, moment: int, level: LevelMap) -> None:
        if level is self._map:
            return
        self._walked += [moment] * (len(level.cells) - len(self._walked))
        if level.doors is not self._map.doors:
            # The referee can make a secret door unknown again.
            gone: dict[str, object] = {f"{door.x},{door.y},{door.side}": None for door in self._map.doors}
            self._doors.note(moment, gone | {f"{door.x},{door.y},{door.side}": door for door in level.doors})
        self._map = level

    def result(self) -> dict[str, Any]:
        return asdict(self._map) | {
            "adventure_id": self._adventure_id,
            "walked": self._walked,
            "doors": self._doors.changes,
        }


class _ChartTracks:
    """Each hex by its address. What a lost party noted is struck out when it finds its bearings."""

    def __init__(self, pool: ValuePool) -> None:
        self._chart: tuple[HexView, ...] = ()
        self.hexes = Tracks(pool)

    def note(self, moment: int, chart: tuple[HexView, ...]) -> None:
        if chart != self._chart:
            gone: dict[str, object] = {each.hex: None for each in self._chart}
            self.hexes.note(moment, gone | {each.hex: each for each in chart})
            self._chart = chart


class Recording:
    def __init__(self) -> None:
        self._pool = ValuePool()
        self._chronicle = Chronicle(self._pool)
        self._view = Tracks(self._pool)
        # By adventure. The campaign's own are under "".
        self._flags: dict[str, Tracks] = {}
        self._adventures: dict[str, AdventureView] = {}
        self._party: tuple[MemberView, ...] = ()
        self._maps: tuple[LevelMap, ...] = ()
        self._members: dict[str, Tracks] = {}
        self._sheets: dict[str, MemberView] = {}
        # By id, for the spells on the sheets. A reversed spell's id has a `-` before it.
        self._names: dict[str, str] = {}
        self._chart = _ChartTracks(self._pool)
        self._sittings: list[int] = []
        self._sitting_begins = False
        self.levels: dict[tuple[str, LevelKey], _LevelTracks] = {}

    def add(self, record: Entry | Told, view: Glance, glossary: Glossary) -> None:
        moment = len(self._chronicle.moments)
        adventure_id = view.adventure.id
        if self._sitting_begins and record.at:
            self._sittings.append(moment)
            self._sitting_begins = False
        self._adventures[adventure_id] = view.adventure
        for event in record.events:
            if type(event) is ev.FlagSetEvent:
                scope = "" if event.key.startswith(CAMPAIGN_FLAG) else adventure_id
                self._flags.setdefault(scope, Tracks(self._pool)).note(moment, {event.key: event.value})

        # The sheets, the maps and the chart are recorded piece by piece.
        whole = asdict(view)
        del whole["seq"], whole["party"], whole["map"]
        if view.party != self._party or not moment:
            whole["party"], self._party = [each.id for each in view.party], view.party
            for sheet in view.party:
                if sheet is not (before := self._sheets.get(sheet.id)) and sheet != before:
                    self._note_sheet(moment, sheet, glossary)
        if view.journey:
            self._chart.note(moment, view.journey.chart)
            whole["journey"] = replace(view.journey, chart=())
        self._view.note(moment, whole)
        for level in () if view.map is self._maps else view.map:
            key = adventure_id, (level.dungeon_id, level.level_number)
            if key not in self.levels:
                self.levels[key] = _LevelTracks(self._pool, adventure_id)
            self.levels[key].note(moment, level)
        self._maps = view.map
        self._chronicle.add(record, view, glossary)

    def begin_sitting(self) -> None:
        self._sitting_begins = True

    def set_aside(self, record: Entry | Told, glossary: Glossary) -> None:
        """An undone one, which the next undo lists."""
        self._chronicle.set_aside(record, glossary)

    def _note_sheet(self, moment: int, sheet: MemberView, glossary: Glossary) -> None:
        before, fields, inventory = self._sheets.get(sheet.id), asdict(sheet), sheet.inventory
        self._sheets[sheet.id] = sheet
        del fields["inventory"], fields["banked"]
        spells = [*sheet.spell_book, *sheet.spell_effects, *[each.spell_id for each in sheet.memorized_spells]]
        if not before or (before.inventory, before.banked) != (inventory, sheet.banked):
            carried_cp = Goods(coins=inventory.purse, valuables=inventory.valuables).value_cp
            banked_cp = Goods(coins=sheet.banked.coins, valuables=sheet.banked.valuables).value_cp
            fields |= asdict(inventory) | {"wealth_cp": carried_cp + banked_cp, "banked_cp": banked_cp}
            fields |= {"items": _by_the_piece(inventory.items), "wielded": _by_the_piece(inventory.wielded)}
            fields["banked"] = replace(sheet.banked, items=_by_the_piece(sheet.banked.items))
            held = (*inventory.items, *inventory.wielded, *inventory.rings, *sheet.banked.items)
            spells += [spell_id for each in held for spell_id in each.spells]
        for spell_id in spells:
            if spell_id not in self._names:
                self._names[spell_id] = glossary.spell(spell_id)
        for each in sheet.memorized_spells:
            if each.reversed:
                self._names[f"-{each.spell_id}"] = glossary.spell(each.spell_id, reverse=True)
        fields["class_name"] = glossary.row("class", sheet.class_id)
        if sheet.id not in self._members:
            self._members[sheet.id] = Tracks(self._pool)
        self._members[sheet.id].note(moment, fields)

    def result(self) -> dict[str, Any]:
        return {
            "adventures": list(self._adventures.values()),
            "moments": self._chronicle.moments,
            "sittings": self._sittings,
            "spells": list(self._names.items()),
            "marks": self._chronicle.marks,
            "view": self._view.changes,
            "flags": [(scope, tracks.changes) for scope, tracks in self._flags.items()],
            "members": [(member_id, tracks.changes) for member_id, tracks in self._members.items()],
            "levels": [level.result() for level in self.levels.values()],
            "chart": self._chart.hexes.changes,
            "pool": self._pool.values(),
        }


def _by_the_piece(items: tuple[ItemView, ...]) -> tuple[ItemView, ...]:
    return tuple([each if (name := name_of_one(each)) == each.name else replace(each, name=name) for each in items])
