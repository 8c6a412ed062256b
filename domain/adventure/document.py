"""An adventure as its author wrote it, in osrlib's shape."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.adventure.story import Gate, Prose, Quest, Trigger
from delvelog.domain.base.grid import Cell, Direction
from delvelog.domain.base.values import MAX_LIST, Amount, Id, Ids, Name, Positive, Terse, about
from delvelog.domain.commands import MonsterCount, Service
from delvelog.domain.content.goods import Coins, UnfoundValuable
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.templates import ItemTemplate, Modifier, MonsterTemplate
from delvelog.domain.content.terms import Alignment, Condition, SaveCategory, Stance, TimeUnit

Extent = Annotated[int, Meta(ge=1, le=1_000)]
_SHORT = Meta(max_length=MAX_LIST)


class Door(Terse):
    kind: Literal["normal", "secret"] = "normal"
    stuck: bool = False
    locked: bool = False
    starts_open: bool = False
    requires: Gate | None = None


class Boundary(Terse):
    kind: Literal["open", "wall", "door"]
    door: Door | None = None


class Transition(Terse):
    kind: Literal["stairs_up", "stairs_down", "trapdoor", "chute", "passage"]
    position: Cell
    to_dungeon_id: Id
    to_level_number: Positive
    to_position: Cell
    to_facing: Direction
    side: Direction | None = None
    requires: Gate | None = None


class TrapSave(Terse):
    category: SaveCategory
    modifier: Modifier = 0
    on_save: Literal["negates", "half"] = "negates"


class TrapEffect(Terse):
    damage_dice: str | None = None
    volley_dice: str | None = None
    save: TrapSave | None = None
    kills: bool = False
    condition: Condition | None = None
    condition_duration_dice: str | None = None
    condition_duration_amount: Amount | None = None
    condition_duration_unit: TimeUnit | None = None
    fall_feet: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    transition: Transition | None = None
    manual: Prose | None = None
    # Whether one whom it `kills` has died of poison.
    poison: bool = False


class Trap(Terse):
    kind: Literal["room", "treasure"]
    trigger: Literal["enter", "open"]
    effect: TrapEffect
    affects: Literal["triggerer", "party"] = "triggerer"


class Feature(Terse):
    id: Id
    kind: Literal["treasure_cache", "construction_trick", "custom"]
    description: str = ""
    cell: Cell | None = None
    item_ids: Ids = ()
    magic_item_ids: Ids = ()
    coins: Coins = Coins()
    valuables: tuple[UnfoundValuable, ...] = ()
    trap: Trap | None = None
    referee_notes: Annotated[Prose, about("Shown in the referee's guidance when the party is near.")] = ""


class KeyedMonster(Terse):
    template_id: Id
    count_dice: str | None = None
    count_fixed: MonsterCount | None = None


class KeyedEncounter(Terse):
    monsters: Annotated[tuple[KeyedMonster, ...], Meta(min_length=1)]
    alignment: Alignment | None = None
    aware: bool = False
    stance: Stance | None = None
    hoard: bool = True


class AreaTreasure(Terse):
    letters: Ids = ()
    unguarded: bool = False


class Area(Terse):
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
        return self.player_name or self.name


class Wanderers(Terse):
    kind: Literal["monster", "npc_party"] = "monster"
    monster_ids: Ids = ()
    variant_dice: str | None = None
    party_kind: Literal["basic", "expert"] | None = None


class WanderingRow(Terse):
    roll: Annotated[int, Meta(ge=1, le=20)]
    name: Id
    entry: Wanderers
    count_dice: str | None = None
    count_fixed: MonsterCount | None = None


class WanderingTable(Terse):
    id: Id
    label: Name
    min_level: Positive
    rows: tuple[WanderingRow, ...]
    max_level: Positive | None = None
    overrides_applied: tuple[str, ...] = ()


class Wandering(Terse):
    chance_in_six: Annotated[int, Meta(ge=0, le=6)] = 1
    interval_turns: Positive = 2
    table: WanderingTable | None = None


class Level(Terse):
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

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.width and 0 <= cell[1] < self.height


class Dungeon(Terse):
    id: Id
    levels: Annotated[tuple[Level, ...], Meta(min_length=1)]
    name: Name = ""


class Town(Terse):
    name: Name
    description: str = ""
    services: tuple[str, ...] = ()
    travel_turns: dict[str, Annotated[int, Meta(ge=0, le=500_000)]] = {}
    # In gp, for the services that don't cost the usual price.
    healing_prices: dict[Service, Amount] = {}


class IntendedParty(Terse):
    min_level: Positive
    max_level: Positive
    min_size: Positive | None = None
    max_size: Positive | None = None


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
