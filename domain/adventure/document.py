"""An adventure as its author wrote it, in osrlib's shape.

A log holds amendments as patches to this JSON form. So a field that was once required takes None as its default, since
a default is left out of the JSON.
"""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.adventure.spoilers import public_name
from delvelog.domain.adventure.story import Gate, Narrated, Quest, Requirement, Requirements, Trigger
from delvelog.domain.base.grid import Cell
from delvelog.domain.base.hexes import WIDEST, Hex
from delvelog.domain.base.values import MAX_LIST, Amount, Id, Ids, Name, Positive, Prose, Terse, Text, about
from delvelog.domain.commands import MonsterCount, Service
from delvelog.domain.content.goods import Coins, UnfoundValuable
from delvelog.domain.content.hazards import Slide, TrapEffect
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.figures import Percent, Score
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.rows.terrain import Terrain
from delvelog.domain.content.templates import ItemTemplate, MonsterTemplate
from delvelog.domain.content.terms import Ability, Alignment, Stance

Extent = Annotated[int, Meta(ge=1, le=1_000)]
TableRoll = Annotated[int, Meta(ge=1, le=MAX_LIST)]
ServiceKind = Literal["outfitter", "treasure_buyer", "money_changer", "temple", "hiring_hall"]
_SHORT = Meta(max_length=MAX_LIST)


class TextVariant(Terse):
    condition: Requirement
    text: Text


class Described(Terse, kw_only=True):
    """Its `description` and `referee_notes` are the referee's. Players get `read_aloud`, or a variant of that."""

    referee_notes: str = ""
    read_aloud: str = ""
    description_when: Annotated[tuple[TextVariant, ...], _SHORT] = ()


class Door(Terse):
    kind: Literal["normal", "secret"] = "normal"
    stuck: bool = False
    locked: bool = False
    starts_open: bool = False
    requires: Gate | None = None
    key_item_id: Id | None = None
    wizard_lock_level: Annotated[int, Meta(ge=1, le=36)] | None = None


class Boundary(Terse):
    kind: Literal["open", "wall", "door"]
    door: Door | None = None


class Transition(Slide):
    requires: Gate | None = None  # type: ignore[assignment]
    hidden: bool = False


class Trap(Terse):
    kind: Literal["room", "treasure"]
    trigger: Literal["enter", "open", "leave"]
    effect: TrapEffect
    affects: Literal["triggerer", "party"] = "triggerer"
    chance_in_six: Annotated[int, Meta(ge=1, le=6)] = 2
    resets: bool = False
    sprung_text: Prose = ""
    found_text: Prose = ""


class PriceItem(Terse):
    item_id: Id
    quantity: Annotated[int, Meta(ge=1, le=100)] = 1


class Price(Terse):
    value_cp: Amount = 0
    items: Annotated[tuple[PriceItem, ...], Meta(max_length=20)] = ()


class Use(Narrated):
    """One thing that players may do with a feature."""

    label: Id
    id: Name = ""
    turns: Annotated[int, Meta(ge=0, le=4_032)] = 0
    shown_when: Requirements = ()
    requires: Gate | None = None
    price: Price | None = None


class PlacedValuable(UnfoundValuable, kw_only=True):
    id: Name = ""


class PlacedMagicItem(Terse):
    template_id: Id
    spell_ids: Annotated[tuple[Id, ...], Meta(max_length=20)] = ()


class Feature(Described):
    id: Id
    kind: Literal["treasure_cache", "construction_trick", "custom"]
    description: str = ""
    cell: Cell | None = None
    item_ids: Ids = ()
    magic_item_ids: Ids = ()
    coins: Coins = Coins()
    valuables: tuple[PlacedValuable, ...] = ()
    trap: Trap | None = None
    magic_items: Annotated[tuple[PlacedMagicItem, ...], _SHORT] = ()
    description_emptied: Prose = ""
    hidden: bool = False
    guarded: bool = True
    use: Use | None = None
    uses: Annotated[tuple[Use, ...], Meta(max_length=50)] = ()
    shown_when: Requirements = ()

    @property
    def all_uses(self) -> tuple[Use, ...]:
        return (self.use,) if self.use else self.uses

    @property
    def holds_ids(self) -> tuple[str, ...]:
        """What is in it, by the ids that the wiring knows."""
        magic = (*self.magic_item_ids, *(each.template_id for each in self.magic_items))
        return (*self.item_ids, *magic, *(each.id for each in self.valuables if each.id))


class KeyedMonster(Terse):
    template_id: Id
    count_dice: str | None = None
    count_fixed: MonsterCount | None = None
    hit_points: Annotated[tuple[Positive, ...], _SHORT] | None = None
    leader_line: Amount | None = None


class KeyedEncounter(Described):
    monsters: Annotated[tuple[KeyedMonster, ...], Meta(min_length=1)]
    alignment: Alignment | None = None
    aware: bool = False
    stance: Stance | None = None
    hoard: bool = True
    carried_treasure: bool = True
    requires: Requirement | None = None
    party_aware: bool = False
    stance_fixed: bool = False
    distance_feet: Annotated[int, Meta(ge=0, le=120)] | None = None
    in_lair: bool = False
    description: str = ""


class AreaTreasure(Terse):
    letters: Ids = ()
    unguarded: bool = False


class Area(Described):
    id: Id
    cells: Annotated[tuple[Cell, ...], Meta(min_length=1)]
    name: Name = ""
    description: str = ""
    encounter: KeyedEncounter | None = None
    features: tuple[Feature, ...] = ()
    trap: Trap | None = None
    treasure: AreaTreasure | None = None
    # With this, `name` is the referee's secret.
    player_name: Name = ""

    @property
    def name_for_players(self) -> str:
        return self.player_name or public_name(self.name)


class Wanderers(Terse):
    kind: Literal["monster", "npc_party"] = "monster"
    monster_ids: Ids = ()
    variant_dice: str | None = None
    party_kind: Literal["basic", "expert"] | None = None


class WanderingRow(Terse, kw_only=True):
    roll: TableRoll | None = None
    name: Id | None = None
    entry: Wanderers
    count_dice: str | None = None
    count_fixed: MonsterCount | None = None
    roll_max: TableRoll | None = None
    requires: Requirement | None = None


class WanderingTable(Terse, kw_only=True):
    id: Id | None = None
    label: Name | None = None
    min_level: Positive | None = None
    rows: Annotated[tuple[WanderingRow, ...], _SHORT]
    max_level: Positive | None = None
    overrides_applied: tuple[str, ...] = ()
    dice: str | None = None

    def spans(self, least: int = 1) -> list[range]:
        """The totals that each row stands for. A row with no `roll` follows the one before it."""
        spans = []
        for row in self.rows:
            first = row.roll or least
            least = (row.roll_max or first) + 1
            spans.append(range(first, least))
        return spans


class Wandering(Terse):
    chance_in_six: Annotated[int, Meta(ge=0, le=6)] = 1
    interval_turns: Positive = 2
    table: WanderingTable | None = None


class Level(Described):
    number: Positive
    width: Extent
    height: Extent
    # Keyed "x,y:north" or "x,y:west". An edge that is left out is a wall.
    edges: dict[str, Boundary] = {}
    areas: tuple[Area, ...] = ()
    features: tuple[Feature, ...] = ()
    transitions: tuple[Transition, ...] = ()
    wandering: Wandering = Wandering()
    entrance: Cell | None = None
    guidance: str = ""
    name: Name = ""
    description: str = ""
    light: Literal["dark", "daylight", "open_sky"] = "dark"

    @property
    def all_features(self) -> list[Feature]:
        return [*self.features, *(each for area in self.areas for each in area.features)]

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.width and 0 <= cell[1] < self.height


class Dungeon(Described):
    id: Id
    levels: Annotated[tuple[Level, ...], Meta(min_length=1)]
    name: Name = ""
    description: str = ""


class Person(Terse):
    """Someone who may join the party. What is left out is rolled then."""

    id: Id
    name: Id
    class_id: Id
    level: Annotated[int, Meta(ge=0, le=36)] = 1
    item_ids: Ids | None = None


class Candidate(Person):
    """One who may be hired."""

    wage_cp_per_day: Amount | None = None
    treasure_share_pct: Percent | None = None


class Companion(Person):
    """One whom the story brings."""

    scores: Annotated[dict[Ability, Score], Meta(min_length=6)] | None = None
    hit_points: Positive | None = None
    alignment: Alignment | None = None
    xp_share_pct: Percent = 50
    appears_as: Id | None = None


class TownRetainers(Terse):
    applicants_dice: str = "1d4-1"
    search_fee_gp: Amount = 0
    candidates: Annotated[tuple[Candidate, ...], Meta(max_length=100)] = ()


class TownService(Terse):
    kind: ServiceKind
    name: Name = ""
    description: Prose = ""


class Town(Described):
    name: Name
    description: str = ""
    services: tuple[str, ...] = ()
    travel_turns: dict[str, Annotated[int, Meta(ge=0, le=500_000)]] = {}
    # In gp, for the services that don't cost the usual price.
    healing_prices: dict[Service, Amount] = {}
    offered_services: Annotated[tuple[TownService, ...], Meta(max_length=50)] = ()
    features: Annotated[tuple[Feature, ...], _SHORT] = ()
    retainers: TownRetainers | None = None

    def offers(self, kind: ServiceKind) -> bool:
        return not self.offered_services or any(each.kind == kind for each in self.offered_services)


class HexRoute(Terse):
    kind: Literal["road", "trail", "river"]
    path: Annotated[tuple[Hex, ...], Meta(min_length=2, max_length=3 * WIDEST**2)]
    name: Name = ""


class HexPlace(Terse):
    at: Hex
    name: Id
    description: Prose = ""
    referee_notes: str = ""
    landmark_range: Annotated[int, Meta(ge=0, le=WIDEST)] | None = None


class Zone(Terse):
    id: Id
    hexes: Annotated[tuple[Hex, ...], Meta(min_length=1, max_length=WIDEST**2)]
    chance_in_six: Annotated[int, Meta(ge=0, le=6)] | None = None
    table: WanderingTable | None = None


class Region(Terse):
    rows: Annotated[
        tuple[Annotated[str, Meta(min_length=1, max_length=WIDEST)], ...], Meta(min_length=1, max_length=WIDEST)
    ]
    legend: dict[Annotated[str, Meta(min_length=1, max_length=1)], Terrain]
    routes: Annotated[tuple[HexRoute, ...], _SHORT] = ()
    places: Annotated[tuple[HexPlace, ...], Meta(max_length=WIDEST**2)] = ()
    zones: Annotated[tuple[Zone, ...], Meta(max_length=WIDEST**2)] = ()
    charted: Annotated[tuple[Hex, ...], Meta(max_length=WIDEST**2)] | Literal["all"] = ()


class SettingTown(Terse):
    id: Id
    at: Hex
    town: Town


class Setting(Terse):
    """A map of the wilderness, with its towns. It is the campaign's, and adventures are placed in it."""

    id: Id
    name: Name
    region: Region
    towns: Annotated[tuple[SettingTown, ...], Meta(min_length=1, max_length=MAX_LIST)]
    monsters: Annotated[tuple[MonsterTemplate, ...], _SHORT] = ()
    dawn_hour: Annotated[int, Meta(ge=0, le=23)] = 6
    dusk_hour: Annotated[int, Meta(ge=1, le=24)] = 18


class SitePlacement(Terse):
    at: Hex
    charted: bool = True
    shown_when: Requirement | None = None


class Placement(Terse):
    """Where an adventure lies in a setting."""

    town: Id
    dungeons: dict[Id, SitePlacement] = {}
    flags: Annotated[dict[Id, Id], _SHORT] = {}
    guided_when: Requirements = ()


class IntendedParty(Terse):
    min_level: Positive
    max_level: Positive
    min_size: Positive | None = None
    max_size: Positive | None = None


class RefereeSection(Terse):
    text: str
    title: str = ""
    kind: Literal["background", "synopsis", "running", "approach", "aftermath", "other"] = "other"


class RosterEntry(Terse):
    id: Id
    name: Id
    kind: Literal["npc", "faction"] = "npc"
    referee_notes: str = ""


class Adventure(Terse):
    name: Name
    town: Town
    dungeons: Annotated[tuple[Dungeon, ...], Meta(min_length=1)]
    description: str = ""
    hooks: tuple[str, ...] = ()
    party: IntendedParty | None = None
    monsters: tuple[MonsterTemplate, ...] = ()
    items: tuple[ItemTemplate, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    quests: tuple[Quest, ...] = ()
    classes: Annotated[tuple[CharacterClass, ...], _SHORT, about("The author's own, beside the catalog's.")] = ()
    spells: Annotated[tuple[Spell, ...], _SHORT, about("The author's own, beside the catalog's.")] = ()
    magic_items: Annotated[tuple[MagicItem, ...], _SHORT, about("The author's own, beside the catalog's.")] = ()
    characters: Annotated[tuple[Companion, ...], _SHORT] = ()
    start_hour: Annotated[int, Meta(ge=0, le=23)] = 8
    dawn_hour: Annotated[int, Meta(ge=0, le=23)] = 6
    dusk_hour: Annotated[int, Meta(ge=1, le=24)] = 18
    author: str = ""
    based_on: str = ""
    license_notice: str = ""
    document_version: str = ""
    cover: str = ""
    referee_sections: tuple[RefereeSection, ...] = ()
    roster: tuple[RosterEntry, ...] = ()
    # In play it is the campaign's, whichever entry brought it. An adventure with no placement is off the map.
    setting: Setting | None = None
    placement: Placement | None = None

    @property
    def daylight(self) -> range:
        """Its hours. On a map they are the setting's."""
        keeper = self.setting if self.setting and self.placement else self
        return range(keeper.dawn_hour, keeper.dusk_hour)
