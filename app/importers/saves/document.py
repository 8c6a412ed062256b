"""The parts of an osrlib save that are read. Any other key is passed over, and named if a later osrlib wrote it."""

from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from delvelog.domain.base.dialects import Dialect, DocumentReader, Fields
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import Cell, Direction
from delvelog.domain.base.values import Amount, FlagValue, Id, Positive, Text
from delvelog.domain.commands.osrlib import OSRLIB
from delvelog.domain.content.character import ActiveCondition, CarriedItem, CarriedValuable, Character
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.terms import MAX_MONSTERS, Alignment, Mode, Stance

Figure = Annotated[int, Meta(ge=0, lt=2**53)]


class SavedLocation(Struct):
    kind: Literal["town", "dungeon"] = "town"
    dungeon_id: Id | None = None
    level_number: Positive | None = None
    position: Cell | None = None
    facing: Direction | None = None


class SavedDoor(Struct):
    open: bool = False
    wedged: bool = False
    discovered: bool = False
    unlocked: bool = False
    opened_by_party: bool = False


class SavedDrop(Struct):
    item_id: Id
    quantity: Positive


class SavedTreasure(Struct):
    """A pile, a rolled cache, or what a monster carries."""

    items: tuple[SavedDrop, ...] = ()
    coins: Coins = Coins()
    valuables: tuple[CarriedValuable, ...] = ()
    magic_items: tuple[CarriedItem, ...] = ()
    cell_ref: str = ""
    treasure_types: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.coins.count > 10**9:
            raise InputError("more than the limit of 1,000,000,000 coins")


class SavedDungeons(Struct):
    """Keys and names are references: `DUNGEON:LEVEL`, then an id or an edge; or `cell:DUNGEON:LEVEL:X,Y`."""

    location: SavedLocation
    explored: dict[str, tuple[Cell, ...]] = {}
    seen: dict[str, tuple[Cell, ...]] = {}
    doors: dict[str, SavedDoor] = {}
    found_traps: tuple[str, ...] = ()
    sprung_traps: tuple[str, ...] = ()
    removed_traps: tuple[str, ...] = ()
    found_tricks: tuple[str, ...] = ()
    emptied_caches: tuple[str, ...] = ()
    piles: dict[str, SavedTreasure] = {}
    generated_caches: dict[Id, SavedTreasure] = {}
    generated_treasure_areas: tuple[str, ...] = ()
    generated_lair_hoards: tuple[str, ...] = ()
    resolved_encounters: tuple[str, ...] = ()
    listen_attempts: dict[str, tuple[Id, ...]] = {}
    search_attempts: dict[str, tuple[Id, ...]] = {}
    inspect_attempts: dict[str, tuple[Id, ...]] = {}
    removal_attempts: dict[str, tuple[Id, ...]] = {}
    # The level at which each thief failed.
    lock_failures: dict[str, dict[Id, Positive]] = {}


class SavedExploration(Struct):
    odometer_thirds: Amount = 0
    turns_since_rest: Amount = 0
    wandering_counter: Amount = 0
    noise_since_check: bool = False
    sleep_count: Amount = 0
    last_prepared_sleep: dict[Id, Amount] = {}
    alerted_areas: tuple[str, ...] = ()
    heard_areas: tuple[str, ...] = ()


class SavedTemplate(Struct):
    id: Id


class SavedMonster(Struct):
    id: Id
    template: SavedTemplate
    max_hp: Positive
    current_hp: Amount
    conditions: tuple[ActiveCondition, ...] = ()
    alignment: Alignment | None = None
    nonregen_damage: Amount = 0
    breath_uses_today: Annotated[int, Meta(ge=0, le=100)] = 0
    drained_hd: Amount = 0


class SavedGroup(Struct):
    id: Id
    label: Text
    monster_ids: Annotated[tuple[Id, ...], Meta(min_length=1, max_length=MAX_MONSTERS)]
    distance_feet: Amount
    fleeing: bool = False
    fled: bool = False
    member_treasure: dict[Id, SavedTreasure] = {}
    group_treasure: SavedTreasure | None = None


class SavedPursuit(Struct):
    gap_feet: Amount
    round: Amount = 0


class SavedEncounter(Struct):
    groups: Annotated[tuple[SavedGroup, ...], Meta(min_length=1)]
    started_round: Figure
    area_ref: str | None = None
    stance: Stance | None = None
    monsters_skip_rounds: Amount = 0
    pursuit: SavedPursuit | None = None


class SavedBattle(Struct):
    round: Amount = 0
    monsters_hold_rounds: Amount = 0
    morale_acted: dict[Id, tuple[str, ...]] = {}
    fired_last_round: tuple[Id, ...] = ()
    advance_feet: dict[Id, int] = {}
    hiding: dict[Id, Any] = {}


class SavedModifier(Struct):
    kind: Id
    value: Annotated[int, Meta(ge=-1_000, le=1_000)] = 0
    dice: str | None = None
    element: str | None = None
    versus_other_alignment: bool = False
    save_categories: tuple[str, ...] = ()
    melee_only: bool = False


class SavedDefinition(Struct):
    kind: Id
    condition: Id | None = None
    tick: Id | None = None
    expiry: Id | None = None
    modifiers: tuple[SavedModifier, ...] = ()
    dispellable: bool = False
    params: dict[str, Any] = {}


class SavedEffect(Struct):
    effect_id: Id
    definition: SavedDefinition
    target_ref: str
    attached_round: Figure
    expires_round: Figure | None = None
    caster_level: Positive | None = None
    state: dict[str, Annotated[int, Meta(gt=-(2**53), lt=2**53)]] = {}


class SavedLedger(Struct):
    effects: tuple[SavedEffect, ...] = ()


class SavedDeath(Struct):
    round: Figure
    cause: Id


class SavedDefeat(Struct):
    xp: Amount


class SavedDeprivation(Struct):
    food_days: Amount = 0
    water_days: Amount = 0


class SavedObjective(Struct):
    revealed: bool
    complete: bool


class SavedQuest(Struct):
    status: Literal["inactive", "active", "completed"]
    objectives: dict[Id, SavedObjective]


class SavedLine(Struct):
    text: Text
    rounds: Figure


class SavedParty(Struct):
    members: tuple[Character, ...]


class Save(Struct):
    party: SavedParty
    adventure: dict[str, Any]
    mode: Mode
    clock_rounds: Figure
    dungeon_state: SavedDungeons
    ruleset: Ruleset = Ruleset()
    exploration: SavedExploration = field(default_factory=SavedExploration)
    ledger: SavedLedger = field(default_factory=SavedLedger)
    monsters: tuple[SavedMonster, ...] = ()
    npcs: tuple[Character, ...] = ()
    encounter: SavedEncounter | None = None
    battle: SavedBattle | None = None
    flags: dict[Id, FlagValue] = {}
    fired_triggers: tuple[Id, ...] = ()
    journal: tuple[SavedLine, ...] = ()
    quests: dict[Id, SavedQuest] = {}
    death_records: dict[Id, SavedDeath] = {}
    defeated_monsters: tuple[SavedDefeat, ...] = ()
    deprivation: dict[Id, SavedDeprivation] = {}
    treasure_snapshot_cp: Figure | None = None
    listener_state: dict[str, Any] = {}
    command_log: tuple[dict[str, Any], ...] = ()
    event_log: tuple[Any, ...] | None = None


# Keys of a save that hold only osrlib's own workings.
WORKINGS = {"master_seed", "rng_streams", "allocator"}


def _save(fields: Fields, reader: DocumentReader) -> Fields:
    """The import itself names the other keys of this level."""
    return {name: fields[name] for name in Save.__struct_fields__ if name in fields}


def _template(fields: Fields, reader: DocumentReader) -> Fields:
    """The catalog and the adventure have the rest of a monster's figures."""
    return {"id": fields.get("id")}


def _without(names: tuple[str, ...], fields: Fields, reader: DocumentReader) -> Fields:
    return {name: each for name, each in fields.items() if name not in names}


# Fields that osrlib already writes and the import has no use for. In a later osrlib's save they are not news.
_PASSED_OVER: dict[type, tuple[str, ...]] = {
    SavedBattle: ("arrived_round", "concentration", "melee_engagements", "morale", "started_round"),
    SavedDefeat: ("monster_id", "outcome", "template_id"),
    SavedDefinition: (
        "duration_amount",
        "duration_dice",
        "duration_unit",
        "permanent",
        "stacking",
        "tick_interval_rounds",
    ),
    SavedDungeons: ("trap_doors",),
    SavedEncounter: ("evading", "hostile_deadline", "kind", "monsters_surprised", "party_surprised", "round"),
    SavedExploration: ("provisions_day",),
    SavedGroup: ("label_plural",),
    SavedModifier: ("from_item",),
    SavedMonster: ("last_damaged_round", "stat_modifiers"),
    SavedTreasure: ("lair_area_ref", "origin"),
}

SAVES = Dialect(
    {
        **OSRLIB.respellings,
        **{kind: partial(_without, names) for kind, names in _PASSED_OVER.items()},
        Save: _save,
        SavedTemplate: _template,
    },
    OSRLIB.tags,
)
