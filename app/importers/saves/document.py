"""The parts of an osrlib save that are read, as they lie in one of schema 5. `blocks.py` has the later layout."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import Cell, Direction
from delvelog.domain.base.hexes import Hex
from delvelog.domain.base.values import MAX_LIST, Amount, FlagValue, Id, Positive, Text
from delvelog.domain.content.character import ActiveCondition, CarriedItem, CarriedValuable, Character
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.rows.figures import Percent, Score
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.terms import MAX_MONSTERS, Ability, Alignment, Mode, Stance

# The parts into which osrlib divides the crossing of a hex.
HEX_PARTS = 518_400

Figure = Annotated[int, Meta(ge=0, lt=2**53)]
Reputation = Annotated[int, Meta(ge=-2, le=0)]
SavedMode = Literal[Mode, "returning", "tactical", "traveling"]
# A field that only osrlib's own rules read. An import names it if it is set.
Unused = Annotated[Any, Meta(title="unused")]


class SavedLocation(Struct):
    kind: Literal["town", "dungeon", "wilderness"] = "town"
    dungeon_id: Id | None = None
    level_number: Positive | None = None
    position: Cell | None = None
    facing: Direction | None = None
    town_id: Id | None = None


class SavedDoor(Struct):
    open: bool = False
    wedged: bool = False
    discovered: bool = False
    unlocked: bool = False
    opened_by_party: bool = False
    unstuck: bool = False
    held_until_round: Figure | None = None
    hold_caster_level: Positive | None = None
    # An older save says nothing of it, and a later one says None of a lock that was lifted.
    wizard_lock_level: Positive | UnsetType | None = UNSET
    wizard_lock_caster_id: Id | None = None
    known_stuck: Unused = None
    known_held: Unused = None
    known_wizard_locked: Unused = None
    lock_observation: Unused = None
    wizard_lock_pick_failures: Unused = None


class SavedDrop(Struct):
    item_id: Id
    quantity: Positive


class SavedOwnDrops(Struct):
    brought_cp: Figure = 0


class SavedTreasure(Struct):
    """A pile, a rolled cache, or what a monster carries."""

    items: tuple[SavedDrop, ...] = ()
    coins: Coins = Coins()
    valuables: tuple[CarriedValuable, ...] = ()
    magic_items: tuple[CarriedItem, ...] = ()
    cell_ref: str = ""
    treasure_types: tuple[str, ...] = ()
    party_drops: SavedOwnDrops | None = None

    def __post_init__(self) -> None:
        if self.coins.count > 10**9:
            raise InputError("more than the limit of 1,000,000,000 coins")


class SavedKeyedGroup(Struct):
    """Monsters of a room, which the party has met and not beaten."""

    monster_ids: Annotated[tuple[Id, ...], Meta(max_length=MAX_MONSTERS)]
    member_treasure: dict[Id, SavedTreasure] = {}
    group_treasure: SavedTreasure | None = None
    ended_round: Figure | None = None
    line: Amount | None = None
    stance: Stance | None = None


class SavedDungeons(Struct):
    """Keys and names are references: `DUNGEON:LEVEL`, then an id or an edge; or `cell:DUNGEON:LEVEL:X,Y`."""

    location: SavedLocation
    explored: dict[str, tuple[Cell, ...]] = {}
    seen: dict[str, tuple[Cell, ...]] = {}
    doors: dict[str, SavedDoor] = {}
    found_traps: tuple[str, ...] = ()
    sprung_traps: tuple[str, ...] = ()
    removed_traps: tuple[str, ...] = ()
    # Those that the referee disarmed or sprang unseen, and those that armed themselves again.
    unnoticed_traps: tuple[str, ...] = ()
    reset_traps: tuple[str, ...] = ()
    trap_beliefs: dict[str, Literal["found", "sprung", "removed"]] = {}
    found_tricks: tuple[str, ...] = ()
    found_caches: tuple[str, ...] = ()
    found_transitions: tuple[str, ...] = ()
    emptied_caches: tuple[str, ...] = ()
    piles: dict[str, SavedTreasure] = {}
    generated_caches: dict[Id, SavedTreasure] = {}
    generated_treasure_areas: tuple[str, ...] = ()
    generated_lair_hoards: tuple[str, ...] = ()
    resolved_encounters: tuple[str, ...] = ()
    keyed_groups: dict[str, tuple[SavedKeyedGroup, ...]] = {}
    entry_found_away: Unused = None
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
    breath_day: Figure | None = None
    drained_hd: Amount = 0
    missiles_spent: Unused = None


class SavedGroup(Struct):
    id: Id
    label: Text
    monster_ids: Annotated[tuple[Id, ...], Meta(min_length=1, max_length=MAX_MONSTERS)]
    distance_feet: Amount
    fleeing: bool = False
    fled: bool = False
    morale_ruling: Annotated[int, Meta(ge=2, le=12)] | None = None
    morale_checks_held: Unused = None
    member_treasure: dict[Id, SavedTreasure] = {}
    group_treasure: SavedTreasure | None = None


class SavedPursuit(Struct):
    gap_feet: Amount
    round: Amount = 0
    pursuer_ids: Unused = None


class SavedEncounter(Struct):
    groups: Annotated[tuple[SavedGroup, ...], Meta(min_length=1)]
    started_round: Figure
    area_ref: str | None = None
    stance: Stance | None = None
    monsters_skip_rounds: Amount = 0
    pursuit: SavedPursuit | None = None
    stance_fixed: bool = False
    fled_through: Direction | None = None
    fought: Unused = None
    joined: Unused = None
    entered_from: Unused = None
    supplied_field: Unused = None
    campfire: Unused = None
    party_skip_rounds: Unused = None
    flight: Unused = None


class SavedThrow(Struct):
    """A weapon that is out of its thrower's inventory, and its place among what that one wields."""

    thrower_id: Id
    index: Amount
    weapon: CarriedItem


class SavedBattle(Struct):
    round: Amount = 0
    monsters_hold_rounds: Amount = 0
    morale_acted: dict[Id, tuple[str, ...]] = {}
    fired_last_round: tuple[Id, ...] = ()
    advance_feet: dict[Id, int] = {}
    hiding: dict[Id, Any] = {}
    thrown_weapons: Annotated[tuple[SavedThrow, ...], Meta(max_length=MAX_LIST)] = ()
    grid: Any = None
    fought_in_melee: Unused = None
    attack_rounds: Unused = None
    peril: Unused = None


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
    rule: Id | None = None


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
    status: Literal["inactive", "active", "completed", "failed"]
    objectives: dict[Id, SavedObjective]


class SavedLine(Struct):
    text: Text
    rounds: Figure
    speaker: Id | None = None


class SavedRetainer(Struct):
    member_id: Id
    employer_id: Id
    controller_id: Id | None
    loyalty: Annotated[int, Meta(ge=2, le=12)]
    wage_cp_per_day: Amount
    treasure_share_pct: Percent
    xp_share_pct: Percent
    owed_cp: Figure = 0
    unsettled: bool = False
    deserting: Unused = None


class SavedCompanion(Struct):
    member_id: Id
    controller_id: Id | None = None
    xp_share_pct: Percent = 50
    appears_as: Id | None = None


class SavedParty(Struct):
    members: Annotated[tuple[Character, ...], Meta(max_length=MAX_LIST)]
    columns: Positive | None = None
    retainers: tuple[SavedRetainer, ...] = ()
    companions: tuple[SavedCompanion, ...] = ()


class SavedSheet(Struct):
    """All that is kept of an applicant's sheet."""

    name: Id
    class_id: Id
    level: Amount


class SavedApplicant(Struct):
    id: Id
    character: SavedSheet
    wage_cp_per_day: Amount
    treasure_share_pct: Percent
    candidate_id: Id | None = None
    refused: tuple[Id, ...] = ()


class SavedRecruit(Struct):
    scores: Annotated[dict[Ability, Score], Meta(min_length=6)]


class SavedHiring(Struct):
    applicants: Annotated[tuple[SavedApplicant, ...], Meta(max_length=MAX_LIST)] = ()
    ill_will: bool = False
    departed_candidates: tuple[Id, ...] = ()
    reputation: dict[Id, Reputation] = {}


class SavedNote(Struct):
    """A hex that the party charted while it was lost."""

    reckoned: Hex
    at: Hex


class SavedMarch(Struct):
    began: Figure
    marched: Amount = 0
    slept: bool = False
    veer: Literal[-1, 0, 1] | None = None


class SavedWatch(Struct):
    next_dawn: Figure
    due: Figure | None = None


class SavedJourney(Struct):
    setting: Id
    at: Hex
    town: Id | None = None
    crossed: Annotated[int, Meta(ge=0, le=HEX_PARTS)] = 0
    reckoned: Hex | None = None
    # Where the party went underground.
    entered: Hex | None = None
    notes: tuple[SavedNote, ...] = ()
    day: SavedMarch | None = None
    days_marched: Amount = 0
    overmarched: bool = False
    forages: Annotated[int, Meta(ge=0, le=MAX_LIST)] = 0
    check: SavedWatch | None = None


class SavedRegion(Struct):
    flags: dict[Id, FlagValue] = {}
    flag_rounds: dict[Id, Figure] = {}
    piles: dict[str, Any] = {}
    charted: tuple[Hex, ...] = ()


class SavedAllocator(Struct):
    counters: dict[Id, Amount] = {}


class SavedHeld(Struct):
    """A command that waits for the end of the encounter."""

    command_type: Id
    character_ref: Id = ""


class Save(Struct):
    party: SavedParty
    adventure: dict[str, Any]
    mode: SavedMode
    clock_rounds: Figure
    dungeon_state: SavedDungeons
    ruleset: Ruleset = Ruleset()
    exploration: SavedExploration = field(default_factory=SavedExploration)
    ledger: SavedLedger = field(default_factory=SavedLedger)
    monsters: tuple[SavedMonster, ...] = ()
    npcs: tuple[Character, ...] = ()
    encounter: SavedEncounter | None = None
    battle: SavedBattle | None = None
    held_commands: tuple[SavedHeld, ...] = ()
    flags: dict[Id, FlagValue] = {}
    flag_rounds: dict[Id, Figure] = {}
    joined_characters: dict[Id, Id] = {}
    fired_triggers: tuple[Id, ...] = ()
    journal: tuple[SavedLine, ...] = ()
    quests: dict[Id, SavedQuest] = {}
    death_records: dict[Id, SavedDeath] = {}
    defeated_monsters: tuple[SavedDefeat, ...] = ()
    deprivation: dict[Id, SavedDeprivation] = {}
    treasure_snapshot_cp: Figure | None = None
    treasure_baselines_cp: dict[Id, Figure] = {}
    adventure_wages_cp: Figure = 0
    hiring: SavedHiring = field(default_factory=SavedHiring)
    town_recruit: SavedRecruit | None = None
    allocator: SavedAllocator = field(default_factory=SavedAllocator)
    listener_state: dict[str, Any] = {}
    command_log: tuple[dict[str, Any], ...] = ()
    event_log: tuple[Any, ...] | None = None
