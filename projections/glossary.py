"""What a game's creatures, items, spells and places are called at one entry, by the referee or by players."""

from dataclasses import dataclass, field

from delvelog.domain import events as ev
from delvelog.domain.adventure.spoilers import public_id
from delvelog.domain.adventure.world import World
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.homebrew import RowKind
from delvelog.domain.rules.names import in_words
from delvelog.domain.state import State
from delvelog.projections.names import NAMING_EVENTS, Names, area_key, namings, row_name


class Edition(Frozen):
    """As much of a state as names depend on. It changes only when an adventure is begun, resumed or amended."""

    adventure_id: str
    world: World
    catalog: Catalog


@dataclass(slots=True)
class Glossary:
    """With no arguments it knows only the SRD, and the events that it is given to `learn`."""

    names: Names = field(default_factory=Names)
    edition: State | Edition | None = None
    # The entry that is being told; None for the last.
    seq: int | None = None
    for_players: bool = False
    # Whether an item that was identified later has its true name already.
    hindsight: bool = False

    @property
    def catalog(self) -> Catalog:
        return self.edition.catalog if self.edition else srd()

    def learn(self, event: ev.Event) -> None:
        if isinstance(event, NAMING_EVENTS):
            self.names.learn(namings(event, 0, None))

    def has_shown(self, thing_id: str) -> bool:
        """Whether naming it would tell its reader nothing new. An id in a refusal may be a player's guess."""
        if not self.for_players or self.creature(thing_id) is not None:
            return True
        return thing_id in self.names.latest["seen"] or thing_id in srd().equipment or thing_id in srd().spells

    def creature(self, creature_id: str) -> str | None:
        """A group has a name too."""
        return self.names.get("creature", creature_id, self.seq)

    def species(self, monster_id: str) -> str:
        return self.names.get("species", monster_id) or ""

    def item(self, item_id: str) -> str:
        """A magic item goes by its looks until it is identified."""
        identity = self.names.get("identity", item_id, None if self.hindsight else self.seq)
        return (self._amended_name(item_id) or identity) if identity else self.looks(item_id)

    def looks(self, item_id: str) -> str:
        if known := self.names.get("looks", item_id) or self.names.get("own", item_id):
            return known
        return "a magic item" if item_id.startswith("magic-item-") else self.kind(item_id)

    def kind(self, catalog_id: str) -> str:
        """An adventurer who is met as a monster goes by its class."""
        if catalog_id.startswith("npc:"):
            return self.row("class", catalog_id.removeprefix("npc:"))
        return row_name(self.catalog, catalog_id)

    def row(self, kind: RowKind, row_id: str) -> str:
        if kind == "class":
            return found.name if (found := self.catalog.classes.get(row_id)) else in_words(row_id)
        return self.spell(row_id) if kind == "spell" else self.kind(row_id)

    def spell(self, spell_id: str, reverse: bool = False) -> str:
        spell = self.catalog.spells.get(spell_id)
        if not spell:
            return in_words(spell_id)
        return (spell.reversed_name or f"{spell.name} (reversed)") if reverse else spell.name

    def dungeon(self, dungeon_id: str) -> str:
        dungeons = self.edition.world.adventure.dungeons if self.edition else ()
        return next((each.name for each in dungeons if each.id == dungeon_id), "") or in_words(dungeon_id)

    def area(self, dungeon_id: str, level_number: int, area_id: str) -> str:
        if self.for_players and self.edition:
            key = area_key(self.edition.adventure_id, dungeon_id, level_number, area_id)
            if later := self.names.later_player_name(key, self.seq):
                return later
        level = self.edition.world.levels.get((dungeon_id, level_number)) if self.edition else None
        for area in level.areas if level else ():
            if area_id in (area.id, public_id(area.id)) and (
                name := area.name_for_players if self.for_players else area.name or area.player_name
            ):
                return name
        return f"area {self.part(area_id)}"

    def part(self, part_id: str) -> str:
        """The id of an area or a feature, in words."""
        return in_words(public_id(part_id) if self.for_players else part_id)

    def _amended_name(self, item_id: str) -> str | None:
        if not self.edition or not (found := self.names.get("home", item_id)):
            return None
        (template_id, _, home_id), world = found.partition("\n"), self.edition.world
        home = world.adventure if home_id == self.edition.adventure_id else world.shelved.get(home_id)
        return next((each.name for each in home.magic_items if each.id == template_id), None) if home else None
